"""Bars, boxes and lines. Names run down the side, where long ones have room."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter, PercentFormatter

from veloflow.figures.style import ACCENT, INK, MUTED, Colours, wrap


def _rows(ax: Axes, names: Sequence[str], label: str, width: int = 36, lines: int = 1) -> None:
    ax.set_yticks(range(len(names)), [wrap(name, width, lines) for name in names])
    ax.set(ylim=(len(names) - 0.4, -0.6), xlabel=label.replace("_", " "))
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=4)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x")


def bars(
    ax: Axes, table: pd.DataFrame, name: str, value: str, colour: str | Sequence[str] = ACCENT
) -> None:
    """One bar per row."""
    ax.barh(range(len(table)), table[value], 0.72, color=colour)
    if not table[value].any():
        ax.set_xlim(0, 1)
    _rows(ax, list(table[name]), value, width=46)


def grouped_bars(
    ax: Axes, table: pd.DataFrame, group: str, series: str, value: str, colours: Colours
) -> None:
    """Per group, a bar for each series."""
    groups = pd.Index(table[group].unique())
    present = [name for name in colours if name in set(table[series])]
    height = 0.76 / len(present)
    for place, name in enumerate(present):
        rows = table[table[series] == name]
        shift = (place + 0.5) * height - 0.38
        ax.barh(groups.get_indexer(rows[group]) + shift, rows[value], height, color=colours[name])
    ax.axvline(0, color=MUTED, linewidth=0.8)
    _rows(ax, list(groups), value, lines=2)


def shares(
    ax: Axes, table: pd.DataFrame, group: str, part: str, value: str, colours: Colours
) -> None:
    """Per group, one bar divided among its parts."""
    wide = table.pivot_table(value, group, part, "sum", fill_value=0, observed=True, sort=False)
    wide = wide[[name for name in colours if name in wide]]
    wide = wide.div(wide.sum(axis=1), axis=0)
    left = wide.cumsum(axis=1) - wide
    for name in wide:
        rows = np.flatnonzero(wide[name])
        ax.barh(rows, wide[name].iloc[rows], 0.72, left[name].iloc[rows], color=colours[name])
    _rows(ax, list(wide.index), f"share of {value}")
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1, 0))


def boxes(ax: Axes, table: pd.DataFrame, group: str, value: str, colours: Colours) -> None:
    """Per group the median, the middle half as a box, and the middle 90% as a line."""
    levels = table.groupby(group, observed=True)[value].quantile([0.05, 0.25, 0.5, 0.75, 0.95])
    names = [name for name in colours if name in levels.index]
    lowest, low, median, high, highest = levels.unstack().loc[names].to_numpy().T
    rows = np.arange(len(names))
    ax.hlines(rows, lowest, highest, color=MUTED, linewidth=0.9, zorder=1)
    ax.barh(rows, high - low, 0.62, low, color=[colours[name] for name in names], zorder=2)
    ax.scatter(median, rows, s=16, c="white", edgecolors=INK, linewidths=0.7, zorder=3)
    ax.use_sticky_edges = False
    _rows(ax, names, value)


def lines(
    ax: Axes, table: pd.DataFrame, x: str, y: str, series: str, colours: Colours, marker: str = ""
) -> None:
    for name, rows in table.groupby(series, observed=True, sort=False):
        ax.plot(rows[x], rows[y], color=colours[name], linewidth=1.8, marker=marker, markersize=4)
    ax.set(xlabel=x.replace("_", " "), ylabel=y.replace("_", " "))
    ax.locator_params(nbins=4)
    ax.grid()


def log_scale(ax: Axes, *directions: str) -> None:
    """Logarithmic axes with plain numbers: the default's are mathematical text."""
    for direction in directions:
        ax.set(**{f"{direction}scale": "log"})
        axis = getattr(ax, f"{direction}axis")
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_formatter(NullFormatter())
    ax.minorticks_off()


def knee(ax: Axes, table: pd.DataFrame, cells: int) -> None:
    """Barcodes by their molecules, from the columns rank and molecules, and the cells kept."""
    ax.plot(table["rank"], table["molecules"], color=ACCENT, linewidth=1.8)
    ax.axvline(max(cells, 1), color=MUTED, linewidth=0.9, linestyle="--")
    log_scale(ax, "x", "y")
    ax.set(xlabel="barcode rank", ylabel="molecules", ylim=(0.8, 3 * table["molecules"].max()))
    ax.grid()
