"""Reading and writing the workflow's own results. No writer leaves a half-written file."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

type PathLike = str | os.PathLike[str]

# Text that a spreadsheet would run as a formula, with any apostrophes already before it.
_FORMULA = re.compile(r"^('*[=+\-@\t\r])")
_ESCAPED_FORMULA = re.compile(r"^'('*[=+\-@\t\r])")
_TEXT_COLUMNS = ("cell", "gene", "trajectory", "lineage", "branch", "term", "cell_type", "sample")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    partial = final.with_name(f".partial.{final.name}")
    try:
        yield partial
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


def _substitute(table: pd.DataFrame, pattern: re.Pattern[str], by: str) -> pd.DataFrame:
    def change(value: Any) -> Any:
        return pattern.sub(by, value) if isinstance(value, str) else value

    text = table.select_dtypes(["object", "string", "category"])
    return table.assign(**{name: text[name].map(change) for name in text}).rename(columns=change)


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """Tab-separated, without the index. Text that looks like a formula gets a leading `'`."""
    with replacing(path) as partial:
        _substitute(table, _FORMULA, r"'\1").to_csv(partial, sep="\t", index=False)


def read_table(path: PathLike, text: Sequence[str] = ()) -> pd.DataFrame:
    """A table from `write_table`. Names such as `001` and `NA` stay text, in `text` columns too."""
    names = dict.fromkeys([*_TEXT_COLUMNS, *text], str)
    table = pd.read_csv(path, sep="\t", dtype=names, keep_default_na=False, na_values=[""])
    return _substitute(table, _ESCAPED_FORMULA, r"\1")


def write_json(content: Any, path: PathLike) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", "utf-8")


def read_json(path: PathLike) -> Any:
    return json.loads(Path(path).read_bytes())
