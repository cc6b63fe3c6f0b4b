"""Figures that several sections draw."""

from collections.abc import Callable, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from veloflow.figures import charts, maps
from veloflow.figures.style import Colours, grid, wrap
from veloflow.reporting.blocks import PAGE_INCHES, Picture, picture

MOST_PANELS = 12


def make_up(cells: pd.DataFrame, by: str, colours: Colours) -> Figure:
    """Where the groups of a column lie, and their share of each cell type."""
    height = max(3.8, 0.8 + 0.19 * cells["cell_type"].nunique())
    figure, (where, shares) = grid(2, 2, (PAGE_INCHES / 2, height))
    maps.group_map(where, cells, colours, by=by)
    ordered = cells.assign(cells=1).sort_values("cell_type")
    charts.shares(shares, ordered, "cell_type", by, "cells", colours)
    return figure


def panels(
    title: str,
    reading: str,
    names: Sequence[str],
    draw: Callable[[Axes, str], object],
    *,
    height: float | None = None,
    columns: int | None = None,
    most: int = MOST_PANELS,
    key: Colours | None = None,
    scale: str | None = None,
) -> Picture:
    """A titled panel for each name. `scale` labels a colour bar for what `draw` returns."""
    shown = list(names)[:most]
    columns = columns or (4 if len(shown) in (4, 7, 8) or len(shown) > 9 else 3)
    width = PAGE_INCHES / max(min(columns, len(shown)), 3 if height and columns > 2 else 2)
    size = (width, height or min(0.95 * width, 4))
    figure, axes = grid(len(shown), columns, size, extra_height=0.5 * bool(scale))
    for ax, name in zip(axes, shown, strict=True):
        coloured = draw(ax, name)
        ax.set_title(wrap(name, int(width * 9)))
    if scale:
        maps.colour_bar(axes, coloured, scale)
    rest = f" The first {len(shown)} of {len(names)} are drawn." * (len(names) > len(shown))
    return picture(title, reading + rest, figure, key or {})
