"""Scores of one method, per cell, per gene and per boundary between cell types."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow import fields
from veloflow.edges import unit
from veloflow.errors import require_cell_types
from veloflow.flow.fit_quality import fit_quality
from veloflow.flow.kernels import step_cosines
from veloflow.nearest import edge_matrix
from veloflow.scoring.summary import summarise

type Transitions = Sequence[Sequence[object]]


def consistencies(
    velocity: np.ndarray, near: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's mean cosine with its neighbours' velocities, and with its whole group's."""
    directions = unit(velocity)
    around = edge_matrix(near, 1 / near.shape[1]) @ directions
    with_neighbours = np.einsum("cg,cg->c", directions, around)
    with_group = np.empty_like(with_neighbours)
    for cells in (groups == group for group in np.unique(groups)):
        members = directions[cells]
        with_group[cells] = members @ members.mean(axis=0)
    return with_neighbours, with_group


def _boundaries(adata: AnnData, in_genes: np.ndarray, transitions: Transitions) -> pd.DataFrame:
    """A row per cell with neighbours of the next type: its mean cosine with the ways to them."""
    near, types = fields.neighbours(adata), fields.cell_types(adata)
    in_2d = step_cosines(fields.embedding(adata), fields.arrows(adata), near, np.ones(2, bool))
    rows: list[tuple[object, ...]] = []
    for source, target in dict.fromkeys((str(a), str(b)) for a, b in transitions):
        crossing = (types == source).to_numpy()[:, None] & (types == target).to_numpy()[near]
        cells = crossing.any(axis=1)
        means = [part[cells].mean(axis=1, where=crossing[cells]) for part in (in_2d, in_genes)]
        names = [f"{source} > {target}"] * cells.sum()
        rows += zip(adata.obs_names[cells], names, *means, strict=True)
    return pd.DataFrame(rows, columns=["cell", "transition", "direction_2d", "direction_genes"])


def scores(
    adata: AnnData, *, transitions: Transitions = (), check_names: bool = True
) -> pd.DataFrame:
    """Score the velocity. Returns means in the columns `method`, `score`, `group` and `value`.

    `transitions` are known steps between cell types, as pairs, for the direction scores. Without
    `check_names`, one that names an absent type is passed over, as when filters removed the type.

    Writes `scores`, `cell_scores`, `gene_scores` and `boundary_scores` in `uns.veloflow`.
    """
    method, types = fields.require(adata, "method", "velocity"), fields.cell_types(adata)
    if check_names:
        named = (name for step in transitions for name in step)
        require_cell_types(named, types.cat.categories, "transitions")
    near, genes = fields.neighbours(adata), adata.var["velocity_genes"].to_numpy(bool)
    velocity = adata.layers["velocity"]
    cosines = step_cosines(adata.layers["Ms"], velocity, near, genes)
    quality = fit_quality(adata, cosines)
    overall, by_type = consistencies(velocity.compress(genes, axis=1), near, types.cat.codes.values)
    cells = {
        "cell": adata.obs_names,
        "cell_type": types.to_numpy(str),
        "continuity": quality.cell_continuity,
        "consistency": overall,
        "cell_type_consistency": by_type,
        "confidence": adata.obs["confidence"].to_numpy(),
    }
    per_gene = {
        "gene": adata.var_names,
        "velocity_gene": genes,
        "continuity": quality.gene_continuity,
        "correlation": quality.gene_correlation,
    }
    tables = {
        "cell_scores": pd.DataFrame(cells),
        "gene_scores": pd.DataFrame(per_gene),
        "boundary_scores": _boundaries(adata, cosines, transitions),
    }
    summary = summarise({method: tables})
    fields.record(adata).update(tables, scores=summary)
    return summary
