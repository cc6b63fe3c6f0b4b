"""Times the DeepVelo package. Runs in the peers' Python 3.9, on arrays that speed.py wrote.

Arguments: the arrays' file, and how many of the 100 epochs to run.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from anndata import AnnData
from deepvelo import Constants, train
from deepvelo.trainer import Trainer
from deepvelo.utils import cross_boundary_correctness, velocity_confidence
from scipy import sparse

from measuring import peak_gb, seconds

arrays, epochs = np.load(sys.argv[1], allow_pickle=False), int(sys.argv[2])
adata = AnnData(arrays["Ms"], layers={name: arrays[name] for name in ("Ms", "Mu")})
for name in "distances", "connectivities":
    adata.obsp[name] = sparse.load_npz(f"{sys.argv[1]}.{name}.npz")
adata.uns["neighbors"] = {"params": {"n_neighbors": 30}, "indices": arrays["near"]}
adata.obs["type"] = pd.Categorical(arrays["types"])

epoch_seconds = []
train_epoch = Trainer._train_epoch


def timed_epoch(trainer: Trainer, epoch: int) -> dict:
    started = time.perf_counter()
    result = train_epoch(trainer, epoch)
    epoch_seconds.append(time.perf_counter() - started)
    return result


Trainer._train_epoch = timed_epoch
config = Constants.default_configs
config["n_gpu"] = 0
config["trainer"].update(epochs=epochs, tensorboard=False)
config["loss"]["args"]["coeff_s"] = 0.75
total = seconds(lambda: train(adata, config))
result = {"seconds": total + (100 - epochs) * min(epoch_seconds), "peak_gb": peak_gb()}

adata.obsm["X_umap"], adata.obsm["velocity_umap"] = arrays["umap"], arrays["umap"][::-1].copy()
steps = [tuple(step) for step in arrays["transitions"]]
result["score_seconds"] = seconds(lambda: velocity_confidence(adata, method="cosine")) + seconds(
    lambda: cross_boundary_correctness(adata, "type", "velocity", steps)
)
print(json.dumps(result))
