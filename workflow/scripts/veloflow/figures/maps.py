"""Cells in their embedding. Every panel takes the columns of `tables.cell_table`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize, to_rgba, to_rgba_array
from matplotlib.patches import FancyArrowPatch
from matplotlib.patheffects import withStroke

from veloflow.figures.labels import label_points
from veloflow.figures.stream_lines import trace
from veloflow.figures.style import FAINT, INK, Colours, wrap
from veloflow.figures.tables import shuffled

_MOST_LABELS = 45
_POINTS_PER_HEAD = 32
_DOTS_PER_SQUARE_INCH = 500  # more cannot be told apart, and only cost time
_FADING = LinearSegmentedColormap.from_list("fading", [to_rgba(INK, 0.1), to_rgba(INK, 0.95)])


def _inches(ax: Axes) -> np.ndarray:
    return np.array(ax.bbox.size) / ax.figure.dpi


def area(ax: Axes) -> float:
    """Roughly the square inches that the axes will have."""
    return float(np.prod(_inches(ax)))


def visible(ax: Axes, cells: pd.DataFrame) -> pd.DataFrame:
    """The sample of cells that a panel of this size can show."""
    return shuffled(cells, max(3000, int(_DOTS_PER_SQUARE_INCH * area(ax))))


def dots(ax: Axes, x: pd.Series, y: pd.Series, of: int = 0, **look: object) -> PathCollection:
    """Dots sized so that `of` of them, by default these, fill the panel without crowding it."""
    size = np.clip(2200 * area(ax) / max(of or len(x), 1), 2, 4 + 1.2 * area(ax))
    return ax.scatter(x, y, s=size, linewidths=0, rasterized=True, **look)  # type: ignore[arg-type]


def colours_of(names: pd.Series, colours: Colours) -> np.ndarray:
    codes, unique = pd.factorize(names)
    return to_rgba_array([colours[name] for name in unique])[codes]


def _frame(ax: Axes, cells: pd.DataFrame) -> None:
    ax.update_datalim([cells[["x", "y"]].min(), cells[["x", "y"]].max()])
    ax.margins(0.03)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="#e9ecef", linewidth=0.7)


def centres(cells: pd.DataFrame, by: str = "cell_type") -> pd.DataFrame:
    """Per group, largest first, the cell nearest its median: a median itself may lie in a gap."""
    groups = cells.groupby(by, observed=True)[["x", "y"]]
    distance = ((cells[["x", "y"]] - groups.transform("median")) ** 2).sum(axis=1)
    nearest = cells.iloc[np.argsort(distance.to_numpy())].drop_duplicates(by).set_index(by)
    return nearest.loc[groups.size().sort_values(ascending=False, kind="stable").index, ["x", "y"]]


def name_groups(ax: Axes, cells: pd.DataFrame, by: str = "cell_type", clearance: float = 0) -> None:
    places = centres(cells, by).head(_MOST_LABELS)
    size = 9.5 if area(ax) / len(places) > 2 else 7.5
    label_points(ax, places.to_numpy(), [wrap(name, 24) for name in places.index], size, clearance)


def group_map(
    ax: Axes, cells: pd.DataFrame, colours: Colours, by: str = "cell_type", alpha: float = 0.75
) -> None:
    """Cells coloured by a column of names. Cells without one are grey."""
    shown = visible(ax, cells)
    others, named = shown[shown[by].isna()], shown[shown[by].notna()]
    dots(ax, others["x"], others["y"], len(shown), color=FAINT)
    dots(ax, named["x"], named["y"], len(shown), c=colours_of(named[by], colours), alpha=alpha)
    _frame(ax, cells)


def value_map(
    ax: Axes,
    cells: pd.DataFrame,
    column: str,
    limits: tuple[float, float] | None = None,
    colormap: str | Colormap = "viridis",
) -> PathCollection:
    """Cells coloured by a number. Cells without one are grey."""
    shown = visible(ax, cells)
    others, known = shown[shown[column].isna()], shown[shown[column].notna()]
    norm = Normalize(*(limits or known[column].quantile([0.01, 0.99])))
    dots(ax, others["x"], others["y"], len(shown), color=FAINT)
    _frame(ax, cells)
    return dots(ax, known["x"], known["y"], len(shown), c=known[column], cmap=colormap, norm=norm)


def colour_bar(axes: Sequence[Axes], coloured: Any, name: str) -> None:
    """One small bar below the axes, for what `value_map` returned."""
    width = np.ptp([ax.bbox.intervalx for ax in axes]) / axes[0].figure.dpi
    bar = axes[0].figure.colorbar(
        coloured, ax=axes, location="bottom", shrink=min(2 / width, 0.6), aspect=22, pad=0.02
    )
    bar.set_label(name, fontsize=8)
    bar.ax.locator_params(nbins=3)
    bar.ax.spines["outline"].set_visible(False)


def streams(ax: Axes, cells: pd.DataFrame) -> None:
    """Stream lines: wider where cells move faster, paler where their confidence is lower."""
    scale = float(np.clip(np.sqrt(area(ax)) / 4.5, 0.75, 1.3))
    points = trace(cells, across=int(18 + 28 * scale))
    if points.empty:
        return
    places, colours = points[["x", "y"]].to_numpy(), _FADING(points["confidence"].to_numpy())
    widths = scale * (0.25 + 0.85 * np.sqrt(points["speed"].to_numpy()))
    starts = np.flatnonzero(np.diff(points["line"]) == 0)
    segments = list(np.stack([places[starts], places[starts + 1]], axis=1))
    ax.add_collection(
        LineCollection(segments, colors=colours[starts], linewidths=widths[starts], zorder=3)
    )
    lines = [
        np.array_split(rows, -(-len(rows) // _POINTS_PER_HEAD))
        for rows in points.groupby("line").indices.values()
    ]
    heads = np.array([part[len(part) // 2] for line in lines for part in line])
    ahead = places[heads + 1] - places[heads]
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    size = 0.085 * scale  # An arrow as long as its head is all head.
    ax.quiver(
        *places[heads].T,
        *ahead.T,
        color=colours[heads],
        angles="xy",
        pivot="middle",
        units="inches",
        scale=1 / size,
        width=size / 5,
        headwidth=3.8,
        headlength=5,
        headaxislength=4.2,
        zorder=3,
    )


def stream_map(ax: Axes, cells: pd.DataFrame, colours: Colours, names: bool = True) -> None:
    group_map(ax, cells, colours, alpha=0.5)
    streams(ax, cells)
    if names:
        name_groups(ax, cells)


def transition_map(
    ax: Axes, cells: pd.DataFrame, links: pd.DataFrame, colours: Colours, names: bool = True
) -> None:
    """Directed PAGA, from the columns source, target and strength, over faint cells."""
    group_map(ax, cells, colours, alpha=0.15)
    places = centres(cells)
    ax.scatter(
        places["x"],
        places["y"],
        s=110,
        c=[colours[name] for name in places.index],
        edgecolors="white",
        zorder=4,
    )
    for source, target, strength in links[["source", "target", "strength"]].to_numpy():
        width = 0.6 + 2.2 * strength / links["strength"].max()
        tail, head = tuple(places.loc[source]), tuple(places.loc[target])
        ax.add_artist(
            FancyArrowPatch(
                tail,
                head,
                color=INK,
                linewidth=width,
                zorder=5,
                arrowstyle="-|>",
                mutation_scale=11,
                shrinkA=6,
                shrinkB=6,
            )
        )
    if names:
        name_groups(ax, cells, clearance=6)


def curve(ax: Axes, points: pd.DataFrame) -> None:
    """A line through x and y in order, with an arrow head at its end."""
    if len(points) < 2:
        return
    path = points[["x", "y"]].to_numpy()
    halo = [withStroke(linewidth=3.2, foreground="white")]
    ax.plot(*path.T, color=INK, linewidth=1.4, path_effects=halo, zorder=4)
    tail, head = tuple(path[-max(2, len(path) // 20)]), tuple(path[-1])
    ax.add_artist(
        FancyArrowPatch(
            tail,
            head,
            color=INK,
            zorder=5,
            arrowstyle="-|>",
            mutation_scale=15,
            shrinkB=0,
            linewidth=0,
        )
    )


def cell_arrows(ax: Axes, cells: pd.DataFrame, true_length: bool = False) -> None:
    """An arrow for each cell: dx and dy as they are, or else scaled to a length that reads well."""
    lengths = np.hypot(cells["dx"], cells["dy"])
    scale = 1 if true_length else 30 * lengths.median() / np.ptp(cells["x"].to_numpy())
    if not (lengths > 0).any() or not scale:
        return
    columns = (cells[name] for name in ("x", "y", "dx", "dy"))
    ax.quiver(
        *columns,
        angles="xy",
        scale_units="xy",
        scale=scale,
        color=INK,
        width=0.0007 if true_length else 0.0016,
        alpha=0.5 if true_length else 1,
        headwidth=5,
        rasterized=True,
    )
