"""Whether a cell's unspliced counts belong to its spliced counts at all."""

import numpy as np
from anndata import AnnData

from veloflow.nearest import sample_cells

SAMPLE = 3000


def coupling(adata: AnnData, seed: int) -> float:
    """A z-score of how the two layers covary within cells: standard normal if they are unrelated.

    It must be taken before smoothing, which makes even shuffled counts look ordered.
    """
    cells = sample_cells(adata.n_obs, SAMPLE, seed)
    layers = [np.log1p(adata.layers[name][cells].toarray()) for name in ("spliced", "unspliced")]
    for values in layers:
        values -= values.mean(axis=0)
        values /= values.std(axis=0).clip(1e-6)
        # Deep cells detect more of every gene in both layers, which says nothing of the genes.
        values -= values.mean(axis=1, keepdims=True)
    per_cell = np.einsum("cg,cg->c", *layers)
    return float(per_cell.mean() / (per_cell.std() + 1e-12) * np.sqrt(len(cells)))
