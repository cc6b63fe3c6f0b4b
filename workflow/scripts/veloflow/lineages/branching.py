"""Branches: groups of cells that do not overlap, each with a pseudotime of its own."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow import fields
from veloflow.communities import communities
from veloflow.errors import InputError
from veloflow.lineages import automatic
from veloflow.lineages.curves import open_progress, unit_range
from veloflow.lineages.states import Field, velocity_field
from veloflow.lineages.tracing import Route, Tracing, tabulate

_FEWEST_CELLS = 10


def branches(adata: AnnData, *, resolution: float | None = None, seed: int = 0) -> pd.DataFrame:
    """Divide the cells into branches, and return `cell`, `branch`, `pseudotime` and `trust`.

    By default a branch is the part of a trajectory that no other shares, so the trunk is on none.
    With a `resolution`, branches are Louvain clusters of the velocity graph, as in the DeepVelo
    paper. Each is named after its last cell type, and its pseudotime runs from 0 to 1.

    Writes `obs.branch`, `obs.branch_pseudotime` and `uns["veloflow"]["branches"]`.
    """
    if resolution is not None and not resolution > 0:
        raise InputError(f"The resolution of branches must be above 0, not {resolution}.")
    trust = fields.trust(adata)
    field = velocity_field(adata)
    routes = (
        _unshared(field, seed) if resolution is None else _louvain(adata, field, resolution, seed)
    )
    nothing = np.full(adata.n_obs, -1)
    table = tabulate(
        Tracing(routes, nothing, nothing, nothing),
        fields.embedding(adata),
        adata.obs_names,
        fields.cell_types(adata).to_numpy(str),
    ).table.rename(columns={"trajectory": "branch"})
    by_cell = table.set_index("cell")
    adata.obs["branch"] = by_cell["branch"].astype("category")
    adata.obs["branch_pseudotime"] = by_cell["pseudotime"]
    fields.record(adata)["branches"] = table = table.assign(trust=trust)
    return table


def _unshared(field: Field, seed: int) -> list[Route]:
    routes = automatic.trace(field, seed).routes
    visits = np.zeros(len(field.points), int)
    for route in routes:
        visits[route.cells] += 1
    return [
        Route(route.cells[alone], unit_range(route.pseudotime[alone]), route.closed)
        for route in routes
        if (alone := visits[route.cells] == 1).sum() >= _FEWEST_CELLS
    ]


def _louvain(adata: AnnData, field: Field, resolution: float, seed: int) -> list[Route]:
    forward = sparse.csr_array(adata.uns["velocity_graph"])
    labels = communities(forward + forward.T, "louvain", resolution, seed)
    rough = adata.obs["velocity_pseudotime"].to_numpy(float)
    return [
        Route(cells, open_progress(field.points[cells], rough[cells]))
        for cells in (np.flatnonzero(labels == label) for label in np.unique(labels))
        if len(cells) >= _FEWEST_CELLS
    ]
