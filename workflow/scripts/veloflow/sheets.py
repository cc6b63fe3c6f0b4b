"""Reading the tables that users bring, as spreadsheets and R save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fileinput import hook_compressed
from itertools import islice
from os import PathLike, fspath

import pandas as pd

from veloflow.errors import InputError, did_you_mean

SEPARATORS = "\t,;|"
ROWS_TO_LOOK_AT = 200


def read_sheet(
    path: str | PathLike[str], *, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> pd.DataFrame:
    """A table as text: stripped, with "" for an empty field, indexed by line number.

    The separator is found from the file. Empty rows and columns and a title above the header are
    passed over. The `required` and `optional` columns are recognised in any letter case, and with
    spaces or hyphens for underscores, and are named as given here. Other columns keep their names;
    the unnamed column of row names that R writes is called "".
    """
    text = read_text(path)
    known = {column_key(name): name for name in (*optional, *required)}
    try:
        rows = dict(_rows(text, _separator(text)))
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}). Look for an unclosed quote.") from None
    if not rows:
        raise InputError(f"{path} is empty. It needs a header and at least one row.")
    start = _header_line(rows, known)
    header = rows[start]
    body = {line: row for line, row in rows.items() if line > start and row != header}
    sheet = _frame(path, [known.get(column_key(name), name) for name in header], body)
    for name in required:
        if name not in sheet:
            raise InputError(f"{path} needs a column {name!r}. {did_you_mean(name, sheet.columns)}")
    return sheet


def read_text(path: str | PathLike[str]) -> str:
    """The content of a UTF-8 text file, which may be gzipped."""
    try:
        with hook_compressed(fspath(path), "r", encoding="utf-8-sig") as file:
            return str(file.read())
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except (OSError, EOFError) as error:
        raise InputError(f"{path} cannot be read ({error}). Check the path and file.") from None


def column_key(name: str) -> str:
    """What the spellings of one column name have in common."""
    return re.sub(r"[\s_.-]+", "", name).casefold()


def _rows(text: str, separator: str, strict: bool = True) -> Iterable[tuple[int, list[str]]]:
    reader = csv.reader(
        # Space between a closing quote and the separator is harmless, but not to a strict reader.
        io.StringIO(re.sub(rf'" +(?=[{separator}\n]|$)', '"', text)),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
    )
    for row in reader:
        if any(fields := [field.strip() for field in row]):
            yield reader.line_num, fields


def _separator(text: str) -> str:
    """The one that cuts most rows into the same number of fields; then the one with more fields."""
    head = text[:200_000]

    def fit(separator: str) -> tuple[int, bool, int]:
        rows = islice(_rows(head, separator, strict=False), ROWS_TO_LOOK_AT)
        widths = [len(row) for _, row in rows if len(row) > 1]
        return len(widths), len(set(widths[1:])) == 1, max(widths, default=0)

    # R's write.table puts spaces between quoted fields.
    return max(SEPARATORS + " " * head.startswith('"'), key=fit)


def _header_line(rows: dict[int, list[str]], known: dict[str, str]) -> int:
    """The first row that names most known columns, or else the first as wide as the table."""
    head = dict(islice(rows.items(), ROWS_TO_LOOK_AT))
    named = {line: len(known.keys() & map(column_key, row)) for line, row in head.items()}
    if any(named.values()):
        return max(named, key=named.__getitem__)
    filled = {line: max(i for i, field in enumerate(row, 1) if field) for line, row in head.items()}
    width = Counter(reversed(filled.values())).most_common(1)[0][0]
    return next(
        line
        for line, row in head.items()
        if filled[line] >= width
        or filled[line] == len(row) == width - 1 > 1  # R leaves row names unnamed.
    )


def _frame(path: object, header: list[str], body: dict[int, list[str]]) -> pd.DataFrame:
    if body and all(len(row) == len(header) + 1 and row[-1] for row in islice(body.values(), 1)):
        header = ["", *header] if len({len(row) for row in body.values()}) == 1 else header
    width = len(header)
    for line, row in body.items():
        if any(row[width:]):
            raise InputError(
                f"{path}, line {line}: {len(row)} fields, but the header has {width}. "
                "Put quotes around values that hold the separator."
            )
    padded = [row[:width] + [""] * (width - len(row)) for row in body.values()]
    sheet = pd.DataFrame(padded, index=list(body), columns=header, dtype=object)
    sheet = sheet.loc[:, (sheet.columns != "") | (sheet != "").any().to_numpy()]
    if len(repeated := sheet.columns[sheet.columns.duplicated()]):
        raise InputError(f"{path} has two columns named {repeated[0]!r}. Rename or remove one.")
    return sheet
