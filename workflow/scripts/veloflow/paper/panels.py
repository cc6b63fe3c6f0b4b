"""Panels and rows that several figures share. Each works on any data set."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from veloflow.figures import charts, genes, maps
from veloflow.figures.style import Colours
from veloflow.figures.tables import METHOD_COLOURS, transition_table
from veloflow.paper.layout import Panel, Row
from veloflow.paper.sources import Dataset

NOT_MODELLED = "This gene is not among those given a velocity."


def method_key(methods: Sequence[str]) -> Colours:
    return {method: METHOD_COLOURS[method] for method in methods}


def value_panel(
    title: str,
    cells: pd.DataFrame,
    column: str,
    limits: tuple[float, float] | None = (0, 1),
    colormap: str | Colormap = "viridis",
    if_empty: str = "",
) -> Panel:
    def draw(ax: Axes, table: pd.DataFrame) -> None:
        coloured = maps.value_map(ax, table, column, limits, colormap)
        maps.colour_bar([ax], coloured, column.replace("_", " "))

    return Panel(title, cells.filter(["x", "y", column]), draw, if_empty)


def group_panel(
    title: str, cells: pd.DataFrame, by: str, colours: Colours, names: bool = True
) -> Panel:
    def draw(ax: Axes, table: pd.DataFrame) -> None:
        maps.group_map(ax, table, colours, by)
        if names and table[by].notna().any():
            maps.name_groups(ax, table.dropna(subset=by), by)

    return Panel(title, cells[["x", "y", by]], draw)


def stream_panel(title: str, cells: pd.DataFrame, colours: Colours) -> Panel:
    """Unfaded, so that methods with and without a confidence are drawn alike."""
    table = cells[["x", "y", "dx", "dy", "cell_type"]]
    return Panel(title, table, lambda ax, table: maps.stream_map(ax, table, colours, names=False))


def paga_panel(title: str, data: Dataset, method: str) -> Panel:
    def draw(ax: Axes, links: pd.DataFrame) -> None:
        maps.transition_map(ax, data.cells(method), links, data.colours, names=False)

    return Panel(title, transition_table(data.adata(method)), draw, "No flow between cell types.")


def phase_panel(title: str, gene: pd.DataFrame, colours: Colours, arrows: bool = False) -> Panel:
    def draw(ax: Axes, table: pd.DataFrame) -> None:
        genes.phase_portrait(ax, table, colours)
        if arrows:
            genes.phase_arrows(ax, table)

    return Panel(title, gene, draw, NOT_MODELLED)


def bar_panel(
    title: str,
    table: pd.DataFrame,
    group: str,
    value: str,
    series: str = "method",
    colours: Colours = METHOD_COLOURS,
    if_empty: str = "Nothing was found.",
) -> Panel:
    def draw(ax: Axes, table: pd.DataFrame) -> None:
        charts.grouped_bars(ax, table, group, series, value, colours)

    return Panel(title, table, draw, if_empty)


def box_panel(title: str, table: pd.DataFrame, value: str) -> Panel:
    def draw(ax: Axes, table: pd.DataFrame) -> None:
        charts.boxes(ax, table, "method", value, METHOD_COLOURS)

    return Panel(title, table, draw)


def streams(data: Dataset) -> Row:
    panels = [stream_panel(method, data.cells(method), data.colours) for method in data.methods]
    return Row(f"Velocity: {data.name}", panels, key=data.colours)


def consistencies(data: Dataset) -> Row:
    scores, tests = data.per_method("cell_scores"), data.table("score_tests")
    names = {"consistency": "Overall consistency", "cell_type_consistency": "Cell-type consistency"}
    panels = [
        box_panel(title, scores[["method", "cell", name]], name) for name, title in names.items()
    ]
    tests = tests[tests["score"].isin(names)]
    tests = tests[tests[["method_a", "method_b"]].isin(data.compared).all(axis=1)]
    labels = (
        tests["score"].str.removesuffix("_consistency").replace("consistency", "overall")
        + ": "
        + tests["method_a"]
        + " and "
        + tests["method_b"]
    )
    panels.append(test_panel("Mann-Whitney tests", tests.assign(test=labels)))
    return Row("Consistency of each cell's velocity", panels, height=2.0)


def test_panel(title: str, tests: pd.DataFrame) -> Panel:
    """The columns test and p_value as a list."""

    def draw(ax: Axes, table: pd.DataFrame) -> None:
        ax.set_axis_off()
        lines = [
            (f"p = {p:.2g}" if p > 1e-300 else "p < 1e-300") + f"   {test}"
            for test, p in table[["test", "p_value"]].to_numpy()
        ]
        size = min(7, 75 / len(lines))
        ax.text(0, 0.96, "\n".join(lines), va="top", size=size, linespacing=1.5, in_layout=False)

    return Panel(title, tests, draw, "There was nothing to test.")


def directions(data: Dataset) -> Row:
    scores = data.table("scores")
    spaces = {"direction_2d": "In the embedding", "direction_genes": "In gene space"}
    unknown = "No transition is known."
    panels = [
        bar_panel(title, scores[scores["score"] == name], "group", "value", if_empty=unknown)
        for name, title in spaces.items()
    ]
    groups = max(panel.table["group"].nunique() for panel in panels)
    return Row("Direction score", panels, 1 + 0.45 * groups, method_key(data.methods), columns=2)


def across(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Tables by data set as one, with the column dataset."""
    return pd.concat(tables, names=["dataset"]).reset_index("dataset")
