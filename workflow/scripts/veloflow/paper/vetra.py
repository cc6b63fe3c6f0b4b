"""VeTra's figures 1 to 3."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from veloflow.figures import genes, maps
from veloflow.figures.style import SHARES, Colours, palette
from veloflow.figures.tables import shuffled
from veloflow.paper import panels
from veloflow.paper.layout import Panel, Row
from veloflow.paper.sources import Dataset

_TOP_REGULATORS = 15


def figure_1(data: Dataset) -> Iterator[Row]:
    """The steps of VeTra as published, on the first method's arrows."""
    method = data.methods[0]
    steps = data.table(method, "published", "trajectory_steps").set_index("cell")
    cells = data.cells().join(steps)
    linked = cells.dropna(subset="link")
    step = cells.loc[linked["link"], ["x", "y"]].to_numpy() - linked[["x", "y"]].to_numpy()
    links = cells[["x", "y", "cell_type", "link"]].join(
        pd.DataFrame(step, linked.index, ["dx", "dy"])
    )
    cells["component"] = cells["component"].astype(str).where(cells["component"] >= 0)

    def arrows(ax: Axes, table: pd.DataFrame) -> None:
        maps.group_map(ax, table, data.colours, alpha=0.45)
        maps.cell_arrows(ax, shuffled(table, 350))

    def graph(ax: Axes, table: pd.DataFrame) -> None:
        maps.group_map(ax, table, data.colours, alpha=0.15)
        maps.cell_arrows(ax, table.dropna(subset="link"), true_length=True)

    pieces, groups = (
        palette(cells["component"].dropna()),
        palette(cells["group"].dropna(), data.colours),
    )
    row = [
        Panel("Cells and their arrows", cells[["x", "y", "dx", "dy", "cell_type"]], arrows),
        Panel("Links that pass both cosines", links, graph),
        panels.group_panel("Weakly connected components", cells, "component", pieces, names=False),
        panels.group_panel("Groups of components", cells, "group", groups),
    ]
    yield Row(f"The steps of VeTra in {data.name}", row, height=5.0, key=data.colours, columns=2)
    yield _trajectories("Pseudotime in each group", data, method, "published")


def figure_2(data: Dataset) -> Iterator[Row]:
    """Trajectories as published and by default, beside CellRank's fates and PAGA."""
    for method in data.compared:
        yield _trajectories(
            f"{data.name}: VeTra as published, on {method}", data, method, "published"
        )
    first = data.methods[0]
    yield _trajectories(f"{data.name}: automatic trajectories, on {first}", data, first)
    fates = data.table(first, "published", "fates")
    row = [panels.paga_panel("Directed PAGA", data, first)]
    row += [
        panels.value_panel(
            f"CellRank: {name}",
            data.cells().join(own.set_index("cell")),
            "probability",
            colormap=SHARES,
        )
        for name, own in fates.groupby("lineage", sort=False)
    ]
    none = ", which found no terminal state," * fates.empty
    yield Row(f"{data.name}: PAGA and CellRank{none} on {first}", row, height=3.1, key=data.colours)


def _trajectories(title: str, data: Dataset, method: str, *folder: str) -> Row:
    found, cells = data.table(method, *folder, "trajectories"), data.cells(method)[["x", "y"]]
    row = [
        panels.value_panel(str(name), cells.join(own.set_index("cell")), "pseudotime")
        for name, own in found.groupby("trajectory", sort=False)
    ]
    return Row(title, row, height=3.1)


def figure_3(data: Dataset) -> Iterator[Row]:
    """The top regulators of each trajectory, by TENET as published and by default."""
    first = data.methods[0]
    tables = {
        f"VeTra and TENET as published, on {method}": data.table(method, "published", "regulators")
        for method in data.compared
    }
    tables[f"the default methods, on {first}"] = data.table(first, "regulators")
    for title, ranked in tables.items():
        colours = palette(ranked["trajectory"], data.colours)
        row = [_regulators(ranked[ranked["trajectory"] == name], colours) for name in colours]
        yield Row(f"{data.name}: {title}", row, height=3.0)


def _regulators(ranked: pd.DataFrame, colours: Colours) -> Panel:
    name = ranked["trajectory"].iloc[0]
    top = ranked.nsmallest(_TOP_REGULATORS, "rank")
    return Panel(name, top, lambda ax, table: genes.regulator_bars(ax, table, colours[name]))
