"""The look that all figures share: type, colours and the arrangement of panels."""

import textwrap
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D

type Colours = Mapping[str, str]

INK = "#1c2430"
MUTED = "#66707d"
FAINT = "#dfe3e8"
ACCENT = "#0072b2"
SHARES = LinearSegmentedColormap.from_list("shares", [FAINT, "#56b4e9", ACCENT, "#0b2450"])
# Okabe and Ito's seven, then colours picked to lie far from all others in CIELAB under normal
# vision and simulated protanopia, deuteranopia and tritanopia.
PALETTE = [
    "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#f0e442", "#7a0b6f",
    "#9be99b", "#854e00", "#9090ff", "#b1a659", "#00e9f4", "#43379b", "#ff7a90", "#004e43",
    "#ffc86f", "#7a597a", "#b15943", "#d3b1d3", "#a6004e", "#8585bc", "#599b2c", "#b164d3",
    "#7abca6", "#4e4316", "#594e90", "#597a6f", "#b1bc4e", "#007a37", "#ffb17a", "#c8dec8",
]  # fmt: skip

_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # a name such as $x$ is text
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": "#aab1bb",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.constrained_layout.w_pad": 0.09,
    "figure.constrained_layout.h_pad": 0.07,
    "grid.color": "#eceff2",
    "xtick.color": "#aab1bb",
    "ytick.color": "#aab1bb",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "pdf.fonttype": 42,  # text stays editable in a drawing program
}


def style() -> AbstractContextManager[None]:
    """Make and save figures inside this context. The caller's own settings do not leak in."""
    return mpl.style.context(["default", _SETTINGS])


def palette(names: Iterable[str], known: Colours | None = None) -> dict[str, str]:
    """A colour for each name. A name in `known` keeps its colour; the others get unused ones."""
    known = known or {}
    unused = cycle([colour for colour in PALETTE if colour not in known.values()] or PALETTE)
    return {name: known.get(name) or next(unused) for name in dict.fromkeys(names)}


def wrap(text: object, width: int, lines: int = 2) -> str:
    """A name as a label of limited size. Its end stays, since like names often differ there."""
    parts = textwrap.wrap(str(text), width)
    if len(parts) > lines:
        last, half = " ".join(parts[lines - 1 :]), width // 2
        parts[lines - 1 :] = [f"{last[:half].rstrip()}…{last[1 - half :].lstrip()}"]
    return "\n".join(parts)


def grid(
    panels: int, columns: int, size: tuple[float, float], extra_height: float = 0
) -> tuple[Figure, list[Axes]]:
    """A figure of equal panels, each of `size` inches."""
    columns = min(columns, panels)
    rows = ceil(panels / columns)
    figure = Figure((size[0] * columns, size[1] * rows + extra_height), layout="constrained")
    cells = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(cells[place]) for place in range(panels)]


def legend(figure: FigureBase, colours: Colours, columns: int) -> None:
    """A key below the panels."""
    dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours.values()]
    names = [wrap(name, 34, lines=1) for name in colours]
    figure.legend(dots, names, loc="outside lower center", ncols=columns, handletextpad=0.1)


def notice(ax: Axes, text: str) -> None:
    """Say why a panel is empty."""
    ax.set_axis_off()
    ax.text(
        0.5,
        0.5,
        wrap(text, 36, lines=6),
        color=MUTED,
        ha="center",
        va="center",
        transform=ax.transAxes,
    )
