"""Where the stages keep things in an AnnData. docs/outputs.md describes each field."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow.errors import InputError


def record(adata: AnnData) -> dict[str, Any]:
    """veloflow's own part of `uns`."""
    return adata.uns.setdefault("veloflow", {})  # type: ignore[no-any-return]


def require(adata: AnnData, key: str, stage: str) -> Any:
    """An entry of the record that an earlier stage writes."""
    if key not in adata.uns.get("veloflow", {}):
        raise InputError(f"Run veloflow.{stage}(adata) first.")
    return record(adata)[key]


def note_choice(adata: AnnData, stage: str, **choice: str) -> None:
    """Keep a setting that the report's methods paragraph names."""
    record(adata).setdefault("settings", {})[stage] = choice


def trust(adata: AnnData) -> str:
    """The verdict's word, which marks every table that rests on the velocity."""
    return str(require(adata, "verdict", "velocity")["trust"])


def unspliced_share(adata: AnnData) -> float:
    """The share of all the kept cells' counts that is unspliced, before normalisation."""
    spliced, unspliced = adata.obs["spliced_counts"].sum(), adata.obs["unspliced_counts"].sum()
    return float(unspliced / (spliced + unspliced))


def cell_types(adata: AnnData) -> pd.Series:
    """The user's labels, or the clusters that stand in for them: categorical, text, no gaps."""
    return adata.obs[require(adata, "cell_type", "preprocess")]


def embedding(adata: AnnData) -> np.ndarray:
    """Cells x 2 positions: the user's embedding, or a UMAP."""
    return np.asarray(adata.obsm[f"X_{require(adata, 'basis', 'preprocess')}"])[:, :2]


def arrows(adata: AnnData) -> np.ndarray:
    """Cells x 2 velocities in the embedding."""
    require(adata, "method", "velocity")
    return np.asarray(adata.obsm[f"velocity_{record(adata)['basis']}"])[:, :2]


def representation(adata: AnnData) -> np.ndarray:
    """The coordinates in which the neighbours were found."""
    return np.asarray(adata.obsm[adata.uns["neighbors"]["params"]["use_rep"]], np.float32)


def neighbours(adata: AnnData) -> np.ndarray:
    """Cells x k positions of each cell's nearest other cells, nearest first."""
    require(adata, "basis", "preprocess")
    distances = adata.obsp["distances"].tocsr()
    counts = np.diff(distances.indptr)
    if counts.min() != counts.max():
        raise InputError(
            "Cells were removed after the neighbours were found. "
            "Choose the cells first, then run veloflow.preprocess(adata)."
        )
    order = np.argsort(distances.data.reshape(adata.n_obs, -1), axis=1, kind="stable")
    return np.take_along_axis(distances.indices.reshape(adata.n_obs, -1), order, axis=1)
