"""How good the velocity is: scores of each method, and checks against what the user knows."""

from collections.abc import Iterator

import pandas as pd

from veloflow.figures import charts, maps
from veloflow.figures.style import grid, palette
from veloflow.figures.tables import METHOD_COLOURS
from veloflow.reporting.blocks import PAGE_INCHES, Block, Note, Section, picture, table
from veloflow.reporting.results import MOST_GROUPS, Results
from veloflow.reporting.sections.common import make_up


def scores(results: Results) -> Section:
    blocks = [*_scores(results), *_methods(results), *_confidence(results), *_checks(results)]
    lead = (
        "Only direction scores, which need known transitions, say whether the arrows point the "
        "right way. Consistency and continuity say that they are smooth, as wrong arrows can be."
    )
    return Section("Scores", lead, blocks)


def _scores(results: Results) -> Iterator[Block]:
    if "scores" not in results.tables:
        yield Note(results.why_absent("scores"))
        return
    every = results.tables["scores"]
    overall = every[every["group"] == "all"]
    wide = overall.pivot_table("value", "method", "score", sort=False).reset_index()
    reading = (
        "Higher is better, and 1 is the most. Confidence favours deepvelo_oriented, which is "
        "trained on the same evidence; correlation favours the methods that are built on it."
    )
    yield table("Scores by method", reading, wide)
    pairs = every[every["score"].str.startswith("direction") & (every["group"] != "all")]
    if pairs.empty:
        yield Note(
            "Direction was not scored: that needs known transitions between adjoining types."
        )
    else:
        pairs = pairs[pairs["group"].isin(pairs["group"].unique()[:MOST_GROUPS])]
        spaces = [*pairs.groupby("score", sort=False)]
        methods = {name: METHOD_COLOURS[name] for name in pairs["method"].unique()}
        height = 0.9 + pairs["group"].nunique() * (0.24 + 0.06 * len(methods))
        figure, axes = grid(len(spaces), 2, (PAGE_INCHES / 2, height))
        for ax, (score, rows) in zip(axes, spaces, strict=True):
            charts.grouped_bars(ax, rows, "group", "method", "value", methods)
            ax.set(xlim=(-1, 1), xlabel=str(score).replace("_", " "))
        reading = (
            "At the border of two types, 1 means that the arrows point straight at the next type, "
            "and below 0 that they point away from it; in the embedding (2d) and in gene space."
        )
        yield picture("Direction at each known transition", reading, figure, methods)
    yield table("All scores", "For all cells, each cell type and each transition.", every, True)
    if len(tests := results.tables.get("score_tests", pd.DataFrame())):
        reading = "Two-sided Mann-Whitney tests. With many cells, small differences get small p."
        yield table("Tests between methods", reading, tests, folded=True)


def _methods(results: Results) -> Iterator[Block]:
    if not results.other_methods:
        return
    methods = {results.record["method"]: results.cells, **results.other_methods}
    figure, axes = grid(len(methods), 2, (PAGE_INCHES / 2, 3.9))
    for ax, (method, cells) in zip(axes, methods.items(), strict=True):
        maps.stream_map(
            ax, cells.drop(columns="confidence", errors="ignore"), results.colours, False
        )
        ax.set_title(method)
    reading = "Be wary where methods disagree. No line is faded here, so that all are drawn alike."
    yield picture("The methods side by side", reading, figure, results.colours)


def _confidence(results: Results) -> Iterator[Block]:
    if "confidence" not in results.cells:
        return
    figure, (ax,) = grid(1, 1, (6.5, 0.7 + 0.21 * results.charted["cell_type"].nunique()))
    charts.boxes(ax, results.charted, "cell_type", "confidence", results.colours)
    ax.set_xlim(-0.02, 1.02)
    reading = "How far the evidence supports the arrows of each type's cells, from 0 to 1."
    yield picture("Confidence by cell type", reading, figure)


def _checks(results: Results) -> Iterator[Block]:
    if len(checks := results.tables.get("checks", pd.DataFrame())):
        reading = "These test the velocity and never steer it. Expected is the value by chance."
        yield table("Checks", reading, checks)
    else:
        yield Note(
            "No check was made: name a root cell type or sampling times in the checks settings."
        )
    if "cell_cycle" not in results.tables:
        return
    phases = results.tables["cell_cycle"].set_index("cell")["phase"]
    if phases.empty:
        yield Note("The cell cycle was not scored: the data hold too few of its marker genes.")
        return
    colours = palette(["G1", "S", "G2M"])
    figure = make_up(results.charted.assign(phase=phases), "phase", colours)
    reading = "Arrows that circle among cells in S and G2M follow division and not differentiation."
    yield picture("Cell cycle", reading, figure, colours)
