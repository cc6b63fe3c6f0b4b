"""Times one method, from smoothed layers on. Arguments: an h5ad file, the method, a gene count."""

import json
import sys
from importlib import import_module

import veloflow
from measuring import peak_gb, seconds
from veloflow.h5ad import read_h5ad

path, method, genes = sys.argv[1], sys.argv[2], int(sys.argv[3])
layers = ["Ms", "Mu", *(["spliced", "unspliced"] if method.startswith("scvelo") else [])]
adata = read_h5ad(path, layers)
if genes < adata.n_vars:
    adata = adata[:, :: adata.n_vars // genes].copy()
import_module("veloflow.kinetics.models")
velocity = veloflow.velocity
whole = seconds(lambda: velocity(adata, method, device="cpu"))
fit = adata.uns["veloflow"]["seconds"]
print(json.dumps({"seconds": fit, "whole": whole, "peak_gb": peak_gb()}))
