"""What a section of the report is made of. The templates escape all text."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE_INCHES = 10.5  # a figure of this width fills the page's column
MOST_ROWS = 1500
_DOTS_PER_INCH = 160
_LONGEST_CELL = 300


@dataclass
class Note:
    kind: ClassVar[str] = "note"
    text: str


@dataclass
class Picture:
    kind: ClassVar[str] = "picture"
    title: str
    reading: str
    source: str
    width: float  # as a share of the column
    key: dict[str, str]


@dataclass
class Table:
    kind: ClassVar[str] = "table"
    title: str
    reading: str
    columns: list[tuple[str, bool]]  # the heading, and whether it holds numbers
    rows: list[list[str]]
    total: int
    folded: bool


@dataclass
class Explorer:
    kind: ClassVar[str] = "explorer"
    reading: str
    data: dict[str, Any]


@dataclass
class Passage:
    """Paragraphs with a button that copies them."""

    kind: ClassVar[str] = "passage"
    title: str
    paragraphs: list[str]


type Block = Note | Picture | Table | Explorer | Passage


@dataclass
class Section:
    title: str
    reading: str
    blocks: Sequence[Block]
    rests_on_velocity: bool = False


def picture(title: str, reading: str, figure: "Figure", key: Any = ()) -> Picture:
    """A figure as an image inside the page. `key` maps names to colours, for a legend below."""
    image = BytesIO()
    figure.savefig(
        image, format="webp", dpi=_DOTS_PER_INCH, pil_kwargs={"quality": 86, "method": 1}
    )
    source = f"data:image/webp;base64,{b64encode(image.getvalue()).decode()}"
    return Picture(title, reading, source, min(figure.get_figwidth() / PAGE_INCHES, 1), dict(key))


def table(title: str, reading: str, content: pd.DataFrame, folded: bool = False) -> Table:
    """A searchable table of the first MOST_ROWS rows. A folded one opens on a click."""
    shown = content.drop(columns="trust", errors="ignore").head(MOST_ROWS)
    if "genes" in shown and shown["genes"].dtype == object:
        shown = shown.assign(genes=shown["genes"].str.replace(",", ", "))
    columns = [
        (str(name).replace("_", " "), values.dtype.kind in "iuf") for name, values in shown.items()
    ]
    rows = [[_text(value) for value in row] for row in shown.itertuples(index=False, name=None)]
    return Table(title, reading, columns, rows, len(content), folded)


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        size = abs(float(value))
        if size >= 100 or size == 0:
            return f"{value:,.0f}"
        return f"{value:.3f}" if size >= 0.001 else f"{value:.1e}"
    text = str(value)
    return text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL)


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
