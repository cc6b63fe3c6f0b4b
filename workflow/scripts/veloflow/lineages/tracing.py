"""What either method finds, and the tables that users get from it."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from veloflow.lineages.curves import smooth
from veloflow.tables import stack

logger = logging.getLogger(__name__)

_END_SHARE = 0.05


@dataclass
class Route:
    """One trajectory: its cells by position, and their pseudotime."""

    cells: np.ndarray
    pseudotime: np.ndarray
    closed: bool = False


@dataclass
class Tracing:
    """The routes, and per cell its link, component and main route (-1 for none)."""

    routes: list[Route]
    link: np.ndarray
    component: np.ndarray
    group: np.ndarray


@dataclass
class Trajectories:
    """Trajectories as tables.

    Attributes:
        table: `cell`, `trajectory`, `pseudotime`. A cell may be on several, or on none.
        summary: `trajectory`, `cells`, `closed`, and the cell types `root` and `end`.
        curves: `trajectory`, `pseudotime`, `x`, `y`: each trajectory's line in the embedding.
        steps: per cell, its `link`, `component` and `group`, and whether it is `assigned`.
    """

    table: pd.DataFrame
    summary: pd.DataFrame
    curves: pd.DataFrame
    steps: pd.DataFrame


def tabulate(
    tracing: Tracing, positions: np.ndarray, cells: pd.Index, cell_types: np.ndarray | None
) -> Trajectories:
    """Name each route after its last cell type, or number them where there are no types."""
    routes = tracing.routes
    ends = [_outer_types(route, cell_types) for route in routes]
    summary = pd.DataFrame(ends, columns=["root", "end"], dtype=object)
    summary.insert(0, "closed", np.array([route.closed for route in routes], bool))
    summary.insert(0, "cells", np.array([len(route.cells) for route in routes], int))
    names = _names(summary)
    summary.insert(0, "trajectory", np.array(names, object))

    tables, curves = [], []
    assigned = np.zeros(len(cells), bool)
    for name, route in zip(names, routes, strict=True):
        order = np.argsort(route.pseudotime, kind="stable")
        members, pseudotime = route.cells[order], route.pseudotime[order]
        assigned[members] = True
        tables.append(
            pd.DataFrame({"cell": cells[members], "trajectory": name, "pseudotime": pseudotime})
        )
        x, y = smooth(pseudotime, positions[members, :2], freedom=8).T
        if route.closed:
            x, y = np.append(x, x[0]), np.append(y, y[0])
        along = np.linspace(0, 1, len(x))
        curves.append(pd.DataFrame({"trajectory": name, "pseudotime": along, "x": x, "y": y}))
    logger.info(
        "Found %s. %d of %d cells are on none",
        ", ".join(names) or "none, as the flow leads no farther than the noise",
        (~assigned).sum(),
        len(cells),
    )
    steps = {
        "cell": cells,
        "link": np.array([*cells, None], object)[tracing.link],
        "component": tracing.component,
        "group": np.array([*names, None], object)[tracing.group],
        "assigned": assigned,
    }
    return Trajectories(
        stack(tables, {"cell": cells.dtype, "trajectory": object, "pseudotime": float}),
        summary,
        stack(curves, {"trajectory": object, "pseudotime": float, "x": float, "y": float}),
        pd.DataFrame(steps),
    )


def _outer_types(route: Route, cell_types: np.ndarray | None) -> tuple[str, str]:
    """The commonest type among a route's first cells and among its last; for a loop, among all."""
    if cell_types is None:
        return "", ""
    types = pd.Series(cell_types[route.cells[np.argsort(route.pseudotime, kind="stable")]])
    count = len(types) if route.closed else int(np.clip(_END_SHARE * len(types), 1, 30))
    return types.head(count).mode()[0], types.tail(count).mode()[0]


def _names(summary: pd.DataFrame) -> list[str]:
    """Routes with one end are told apart by their roots, or failing that by a number."""
    names: list[str] = []
    for number, (closed, root, end) in enumerate(summary[["closed", "root", "end"]].to_numpy(), 1):
        stem = f"{end} loop" if closed and end else end or str(number)
        if summary.loc[(summary["end"] == end) & ~summary["closed"], "root"].nunique() > 1:
            stem = f"{stem} from {root}"
        options = (stem, *(f"{stem} {copy}" for copy in range(2, len(summary) + 1)))
        names.append(next(option for option in options if option not in names))
    return names
