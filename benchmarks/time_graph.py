"""Times smoothing, the velocity graph, arrows and scores, ours and scVelo's, on one h5ad file."""

import json
import sys

import anndata
import scvelo

import veloflow
from measuring import THREADS, seconds
from veloflow import fields
from veloflow.flow.kernels import step_cosines
from veloflow.flow.stage import embedded_arrows
from veloflow.preprocessing import smoothed_layers

adata = anndata.read_h5ad(sys.argv[1])
veloflow.velocity(adata, device="cpu")
near, genes = fields.neighbours(adata), adata.var["velocity_genes"].to_numpy()


def cosines() -> object:
    return step_cosines(adata.layers["Ms"], adata.layers["velocity"], near, genes, centre=True)


graph = cosines()
ours = {
    "smoothing": lambda: list(smoothed_layers(adata)),
    "velocity graph": cosines,
    "arrows": lambda: embedded_arrows(fields.embedding(adata), near, graph),
    "scores": lambda: veloflow.scores(adata, transitions=adata.uns["transitions"]),
}
theirs = {
    "smoothing": lambda: scvelo.pp.moments(adata, n_neighbors=None),
    "velocity graph": lambda: scvelo.tl.velocity_graph(
        adata, n_recurse_neighbors=1, n_jobs=THREADS, show_progress_bar=False
    ),
    "arrows": lambda: scvelo.tl.velocity_embedding(adata, "umap", autoscale=False),
}
times = [{name: seconds(work) for name, work in side.items()} for side in (ours, theirs)]
print(json.dumps({"ours": times[0], "theirs": times[1]}))
