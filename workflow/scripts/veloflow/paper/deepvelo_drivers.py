"""DeepVelo's figures 4, 5 and 7: drivers and their pathways."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from veloflow.figures import charts, genes
from veloflow.figures.pathways import enrichment_map, pathway_bars, theme_table
from veloflow.figures.style import Colours, palette
from veloflow.figures.tables import expression_table
from veloflow.paper import panels
from veloflow.paper.layout import Panel, Row
from veloflow.paper.sources import Dataset

_IN_HEAT_MAP, _IN_TRENDS, _TOP_PATHWAYS = 20, 5, 20


def figure_4(data: Dataset) -> Iterator[Row]:
    """Streams, pseudotime and directed PAGA per method, then the top drivers along each lineage."""
    yield panels.streams(data)
    times = [panels.value_panel(name, data.cells(name), "pseudotime") for name in data.methods]
    yield Row("Velocity pseudotime", times, height=3.1)
    graphs = [panels.paga_panel(method, data, method) for method in data.methods]
    yield Row("Directed PAGA", graphs, key=data.colours)
    expression = data.expression()
    for method in data.compared:
        drivers, fates = data.table(method, "drivers"), data.table(method, "fates")
        time = data.cells(method)["pseudotime"]
        row = []
        for lineage, ranked in drivers.groupby("lineage", sort=False):
            top = expression_table(expression, list(ranked.nsmallest(_IN_HEAT_MAP, "rank")["gene"]))
            fate = fates[fates["lineage"] == lineage].set_index("cell")["probability"]
            trends = genes.trend_table(
                top.loc[time.index], time, fate.reindex(time.index).fillna(0)
            )
            best = trends[trends["gene"].isin(top.columns[:_IN_TRENDS])]
            row += [Panel(f"{lineage}: top drivers", trends, genes.heat_map)]
            row += [Panel(f"{lineage}: trends", best, _trends)]
        yield Row(f"Drivers by {method}", row, height=3.3, columns=4)


def _trends(ax: Axes, table: pd.DataFrame) -> None:
    colours = palette(table["gene"])
    charts.lines(ax, table, "progress", "expression", "gene", colours)
    ax.legend(ax.lines, list(colours), loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)


def figure_5(data: Dataset) -> Iterator[Row]:
    """Each method's drivers against markers and transcription factors, and their pathways."""
    overlaps, ranks, classes, tests = (
        data.table("comparison", name)
        for name in ("overlaps", "marker_ranks", "pathway_classes", "tests")
    )
    key = panels.method_key(data.methods)
    counts = classes.groupby(["method", "lineage"], as_index=False, sort=False)["pathways"].sum()
    lists = {"markers": "Marker genes", "transcription_factors": "Transcription factors"}
    row = [
        panels.bar_panel(
            title, overlaps[overlaps["list"] == name].dropna(subset="overlap"), "lineage", "overlap"
        )
        for name, title in lists.items()
    ]
    row.append(panels.bar_panel("Enriched pathways", counts, "lineage", "pathways"))
    yield Row(f"Among the top drivers in {data.name}", row, key=key)

    tests = tests[tests[["method_a", "method_b"]].isin(data.compared).all(axis=1)]
    pairs = tests["method_a"].astype(str) + " and " + tests["method_b"].astype(str)
    kinds = palette(classes["class"])
    for lineage in overlaps["lineage"].unique():
        own = tests[tests["lineage"] == lineage]
        labels = own["class"].fillna("marker ranks").astype(str) + ": " + pairs[own.index]

        def by_class(ax: Axes, table: pd.DataFrame) -> None:
            charts.shares(ax, table, "method", "class", "pathways", kinds)

        row = [
            panels.box_panel("Ranks of marker genes", ranks[ranks["lineage"] == lineage], "rank"),
            Panel("Classes of pathways", classes[classes["lineage"] == lineage], by_class),
            panels.test_panel("Mann-Whitney and Fisher tests", own.assign(test=labels)),
        ]
        yield Row(lineage, row, height=2.3, key=kinds)
    for method in data.compared:
        found = data.table(method, "enrichment")
        colours = palette(overlaps["lineage"], data.colours)
        top = found.groupby("lineage").head(_TOP_PATHWAYS)
        rows = max([3, *top["lineage"].value_counts()])
        row = [
            Panel(
                name, top[top["lineage"] == name], partial(pathway_bars, colour=colour, rows=rows)
            )
            for name, colour in colours.items()
        ]
        yield Row(f"Top pathways by {method}", row, 0.9 + 0.16 * rows, columns=2)


def figure_7(datasets: Sequence[Dataset]) -> Iterator[Row]:
    """Per tumour its branches, their pseudotime and their pathways; then one enrichment map."""
    for method in datasets[0].compared:
        found, links = [], []
        key: dict[str, str] = {}
        for data in datasets:
            branches = data.table(method, "branches").set_index("cell")
            cells = data.cells(method).drop(columns="pseudotime").join(branches)
            colours = palette(branches["branch"], data.colours)
            pathways = data.table(method, "branch_enrichment")
            counts = pathways["branch"].value_counts().reindex(colours, fill_value=0)
            row = [
                panels.stream_panel("Velocity", cells, data.colours),
                panels.group_panel("Branches", cells, "branch", colours),
                panels.value_panel("Pseudotime per branch", cells, "pseudotime"),
                _count_panel(counts.rename_axis("branch").reset_index(name="pathways"), colours),
            ]
            yield Row(f"{data.name} by {method}", row, height=3.0)
            key |= {f"{data.name}, {branch}": colour for branch, colour in colours.items()}
            found.append(_prefixed(pathways, data.name))
            links.append(_prefixed(data.table(method, "branch_enrichment_map"), data.name))
        yield _map_row(method, _stacked(found), _stacked(links), key)


def _stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _prefixed(table: pd.DataFrame, dataset: str) -> pd.DataFrame:
    return table.assign(branch=[f"{dataset}, {branch}" for branch in table["branch"]])


def _count_panel(counts: pd.DataFrame, colours: Colours) -> Panel:
    def draw(ax: Axes, table: pd.DataFrame) -> None:
        charts.bars(ax, table, "branch", "pathways", list(colours.values()))

    return Panel("Enriched pathways", counts, draw)


def _map_row(method: str, found: pd.DataFrame, links: pd.DataFrame, colours: Colours) -> Row:
    themes = theme_table(found, links, "branch") if len(links) else links
    lines = -(-themes["theme_rank"].nunique() // 4) if len(themes) else 0.4

    def draw(ax: Axes, table: pd.DataFrame) -> None:
        enrichment_map(ax, table, "branch", colours)

    panel = Panel("Pathways that share genes", themes, draw, "No enriched pathways share genes.")
    return Row(f"Enrichment map by {method}", [panel], 2.6 * lines, columns=1)
