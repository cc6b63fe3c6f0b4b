"""A figure as lettered rows of panels, saved with the table behind each panel."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import ceil
from pathlib import Path
from string import ascii_lowercase

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from veloflow.figures.style import MUTED, Colours, legend, notice, wrap
from veloflow.files import PathLike, replacing, write_table

_WIDTH = 14.0
_KEY_COLUMNS = 6
_LETTERS = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]


@dataclass
class Panel:
    """`draw` is given the table, which is saved beside the figure."""

    title: str
    table: pd.DataFrame
    draw: Callable[[Axes, pd.DataFrame], object]
    if_empty: str = "Nothing was found."


@dataclass
class Row:
    title: str
    panels: Sequence[Panel]
    height: float = 2.7
    key: Colours = field(default_factory=dict)
    columns: int = 5  # the most panels on one line

    @property
    def lines(self) -> int:
        return ceil(len(self.panels) / self.columns)

    @property
    def inches(self) -> float:
        key = 0.15 + 0.18 * ceil(len(self.key) / _KEY_COLUMNS) if self.key else 0
        return 0.4 + (self.lines * self.height + key or 0.4)


def save(rows: Sequence[Row], images: Sequence[PathLike], tables: PathLike) -> None:
    """Write the figure in each image's format, and a file per panel into the folder `tables`."""
    heights = [row.inches for row in rows]
    figure = Figure((_WIDTH, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(rows), squeeze=False, height_ratios=heights, hspace=0)
    for letter, row, part in zip(_LETTERS, rows, parts.flat, strict=False):
        part.suptitle(f"{letter}   {row.title}", x=0.005, ha="left", fontsize=13, weight="bold")
        if not row.panels:
            part.text(0.03, 0.25, "Nothing was found.", color=MUTED)
            continue
        columns = min(max(len(row.panels), 3), row.columns)
        places = part.add_gridspec(row.lines, columns)
        for number, panel in enumerate(row.panels):
            ax = part.add_subplot(places[number])
            if panel.table.empty:
                notice(ax, panel.if_empty)
            else:
                panel.draw(ax, panel.table)
            ax.set_title(wrap(panel.title, int(9 * _WIDTH / columns)), weight="normal")
            name = re.sub(r"[\W_]+", "_", panel.title.lower()).strip("_")[:60]
            table = panel.table.reset_index(drop=panel.table.index.name is None)
            write_table(table, Path(tables) / f"{letter}{number + 1}_{name}.tsv")
        if row.key:
            legend(part, row.key, _KEY_COLUMNS)
    for path in images:
        with replacing(path) as partial:
            undated = {"CreationDate": None} if partial.suffix == ".pdf" else None
            figure.savefig(partial, dpi=150, metadata=undated)
