"""DeepVelo's supplementary figures: all data sets side by side, and the sweeps."""

from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.axes import Axes

from veloflow import fields
from veloflow.figures import charts
from veloflow.figures.tables import METHOD_COLOURS
from veloflow.paper import panels
from veloflow.paper.layout import Panel, Row
from veloflow.paper.sources import Dataset

_SCORES = {
    "direction_2d": "Direction in the embedding",
    "direction_genes": "Direction in gene space",
    "consistency": "Overall consistency",
    "cell_type_consistency": "Cell-type consistency",
}


def figure_s1(datasets: Sequence[Dataset]) -> Iterator[Row]:
    """Every method's scores on every data set."""
    scores = panels.across({data.name: data.table("scores") for data in datasets})
    overall = scores[scores["group"] == "all"]
    row = [
        panels.bar_panel(title, overall[overall["score"] == score], "dataset", "value")
        for score, title in _SCORES.items()
    ]
    key = panels.method_key(datasets[0].methods)
    yield Row("Scores across data sets", row, 1 + 0.6 * len(datasets), key)


def figure_s2(data: Dataset) -> Iterator[Row]:
    """Each cell's continuity, on one scale for all methods."""
    scores = data.per_method("cell_scores").set_index("cell")
    low, high = scores["continuity"].quantile([0.02, 0.98])
    row = [
        panels.value_panel(method, data.cells().join(own["continuity"]), "continuity", (low, high))
        for method, own in scores.groupby("method", sort=False)
    ]
    yield Row(f"Continuity in {data.name}", row, height=3.1)


def figure_s3(datasets: Sequence[Dataset]) -> Iterator[Row]:
    """The share of genes in which some cell type has kinetics of its own."""
    genes = panels.across({data.name: data.table("kinetic_test") for data in datasets})
    shares = genes.groupby("dataset", sort=False)["several_kinetics"].agg(
        genes="size", share="mean"
    )

    def draw(ax: Axes, table: pd.DataFrame) -> None:
        charts.bars(ax, table, "dataset", "share")
        ax.set_xlim(0, 1)

    panel = Panel("scVelo's differential kinetic test", shares.reset_index(), draw)
    yield Row("Genes with several kinetics", [panel], 1 + 0.4 * len(datasets), columns=1)


def figure_s8(datasets: Sequence[Dataset]) -> Iterator[Row]:
    """The wall time of each fit."""
    times = pd.DataFrame(
        (data.name, data.adata(method).n_obs, method, fields.record(data.adata(method))["seconds"])
        for data in datasets
        for method in data.methods
    ).set_axis(["dataset", "cells", "method", "seconds"], axis=1)

    def draw(ax: Axes, table: pd.DataFrame) -> None:
        charts.grouped_bars(ax, table, "dataset", "method", "seconds", METHOD_COLOURS)
        for bars in ax.containers:
            ax.bar_label(bars, fmt="{:.3g}", padding=3, fontsize=7)  # type: ignore[arg-type]

    panel = Panel("From smoothed layers to velocities", times, draw)
    key = panels.method_key(datasets[0].methods)
    yield Row("Run time", [panel], 1 + 0.75 * len(datasets), key, columns=1)


def figure_s19(data: Dataset) -> Iterator[Row]:
    """Scores as one setting at a time is varied."""
    for setting in data.sweeps:
        runs = data.table("sweeps", setting)
        row = [
            Panel(title, runs[runs["score"] == score], _sweep, "No transition is known.")
            for score, title in _SCORES.items()
        ]
        title = f"Varying {setting} in {data.name}"
        yield Row(title, row, 1.9, panels.method_key(list(runs["method"].unique())))


def _sweep(ax: Axes, table: pd.DataFrame) -> None:
    steps, names = pd.factorize(table["setting_value"])
    charts.lines(ax, table.assign(step=steps), "step", "value", "method", METHOD_COLOURS, "o")
    ax.set_xticks(range(len(names)), map(str, names))
    ax.set(xlabel=table["setting"].iloc[0].replace("_", " "), ylabel="")
    ax.set_ylim(min(table["value"].min() - 0.05, 0), 1.03)
