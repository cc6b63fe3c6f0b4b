"""Trajectories from an AnnData, or from positions and arrows alone."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import ArrayLike

from veloflow import fields
from veloflow.errors import InputError, did_you_mean
from veloflow.lineages import automatic
from veloflow.lineages.states import Field, velocity_field
from veloflow.lineages.tracing import Tracing, Trajectories, tabulate
from veloflow.nearest import nearest_others

_METHODS = ("automatic", "published")
_FEWEST_CELLS = 10
_NEIGHBOURS = 29


def trajectories(
    adata: AnnData,
    *,
    method: Literal["automatic", "published"] = "automatic",
    count: int | None = None,
    neighbours: int | None = None,
    min_size: int = 5,
    cosine: float = 0.7,
    expand: int = 2,
    seed: int = 0,
) -> pd.DataFrame:
    """Find the trajectories, and return `cell`, `trajectory`, `pseudotime` and `trust`.

    `automatic` follows the velocity graph from each root to each end, and has no settings.
    `published` is VeTra on the embedding, with the settings of `veloflow.vetra`; without a `count`
    it takes the automatic method's. Cell types only give the names.

    Writes `obs.trajectory` (a cell's main one) and, in `uns["veloflow"]`, the tables
    `trajectories`, `trajectory_summary`, `trajectory_curves` and `trajectory_steps`.
    """
    if method not in _METHODS:
        raise InputError(f"{method!r} is no trajectory method. {did_you_mean(method, _METHODS)}")
    trust = fields.trust(adata)
    positions = fields.embedding(adata)
    if method == "automatic":
        if (count, neighbours) != (None, None):
            raise InputError(
                "The trajectory settings `count` and `neighbours` belong to VeTra as published. "
                "Add `method: published`, or leave them out."
            )
        tracing = automatic.trace(velocity_field(adata), seed)
    else:
        if count is None:
            count = max(len(automatic.trace(velocity_field(adata), seed).routes), 1)
        # A cell with no step to any neighbour has no arrow, and joins no link.
        arrows = np.nan_to_num(fields.arrows(adata))
        tracing = _published(positions, arrows, count, neighbours, min_size, cosine, expand)
    found = tabulate(tracing, positions, adata.obs_names, fields.cell_types(adata).to_numpy(str))

    adata.obs["trajectory"] = pd.Categorical(found.steps["group"], found.summary["trajectory"])
    fields.note_choice(adata, "trajectories", method=method)
    # An h5ad file holds missing text only in categories.
    categories = {"link": "category", "group": "category"}
    fields.record(adata).update(
        trajectories=found.table.assign(trust=trust),
        trajectory_summary=found.summary.assign(trust=trust),
        trajectory_curves=found.curves.assign(trust=trust),
        trajectory_steps=found.steps.astype(categories).assign(trust=trust),
    )
    return fields.record(adata)["trajectories"]


def vetra(
    positions: ArrayLike,
    arrows: ArrayLike,
    *,
    count: int | None = None,
    neighbours: int | None = None,
    min_size: int = 5,
    cosine: float = 0.7,
    expand: int = 2,
    cell_types: Sequence[str] | None = None,
    seed: int = 0,
) -> Trajectories:
    """Trajectories from any embedding: a row of `positions` and of `arrows` for each cell.

    Without `count`, roots, ends and loops are found from the data. With it, this is VeTra as
    published: each cell is linked to one of the `neighbours` cells nearest to its arrow's tip
    (by default 12 to 50, by the number of cells) if two cosines exceed `cosine`. Linked pieces of
    more than `min_size` cells form `count` groups, which take in alike cells among each member's
    `neighbours` x `expand` nearest.

    Cells are named by the index where `positions` is a DataFrame, and otherwise by row number.
    Arrows and `cell_types` that have an index are then matched to it. Types only give the names.
    """
    cells = positions.index if isinstance(positions, pd.DataFrame) else None
    points = _matrix(positions, "positions")
    vectors = _matrix(_aligned(arrows, cells, "arrows"), "arrows")
    if points.shape != vectors.shape:
        raise InputError(
            f"The positions have the shape {points.shape} and the arrows {vectors.shape}. "
            "Give one row of each for every cell."
        )
    types = None
    if cell_types is not None:
        types = np.asarray(_aligned(cell_types, cells, "cell types"), str)
        if types.shape != (len(points),):
            raise InputError(f"Give one cell type for each of the {len(points)} cells.")
    if count is None:
        near = nearest_others(points, _NEIGHBOURS if neighbours is None else max(neighbours, 1))[1]
        tracing = automatic.trace(Field(points, vectors, near), seed)
    else:
        tracing = _published(points, vectors, count, neighbours, min_size, cosine, expand)
    return tabulate(tracing, points, pd.RangeIndex(len(points)) if cells is None else cells, types)


def _aligned(values: ArrayLike, cells: pd.Index | None, name: str) -> ArrayLike:
    if cells is None or not isinstance(values, pd.DataFrame | pd.Series):
        return values
    if not (cells.is_unique and values.index.is_unique and cells.isin(values.index).all()):
        raise InputError(f"The positions and the {name} must name the same cells, each once.")
    return values.loc[cells]


def _matrix(values: ArrayLike, name: str) -> np.ndarray:
    try:
        matrix = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} must be a table of numbers: {error}.") from error
    if matrix.ndim != 2 or len(matrix) < _FEWEST_CELLS or matrix.shape[1] < 2:
        raise InputError(
            f"The {name} have the shape {matrix.shape}. Give a row for each of at least "
            f"{_FEWEST_CELLS} cells, with two or more columns."
        )
    if len(bad := np.flatnonzero(~np.isfinite(matrix).all(1))):
        raise InputError(
            f"The {name} of {len(bad)} cells are missing or infinite, first in row {bad[0]} "
            "(counted from 0). Leave those cells out."
        )
    return matrix


def _published(
    positions: np.ndarray,
    arrows: np.ndarray,
    count: int,
    neighbours: int | None,
    min_size: int,
    cosine: float,
    expand: int,
) -> Tracing:
    from veloflow.lineages import published

    if neighbours is None:
        # The authors use 12 for 400 cells, and 20 to 50 for 3,000.
        neighbours = int(np.clip(0.6 * len(positions) ** 0.5, 12, 50))
    if min(count, neighbours, min_size, expand) < 1:
        raise InputError("VeTra's count, neighbours, min_size and expand must be at least 1.")
    positions, arrows = positions.astype(float), arrows.astype(float)
    return published.trace(positions, arrows, count, neighbours, min_size, cosine, expand)
