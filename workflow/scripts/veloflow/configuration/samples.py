"""The sample sheet: a row per lane or file."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from veloflow.configuration.paths import Finder, clashes
from veloflow.configuration.schema import Schema
from veloflow.errors import InputError, did_you_mean
from veloflow.sheets import read_sheet

ROUTES = ["fastq_1", "bam", "counts"]


def read_samples(path: str, schema: Schema) -> tuple[pd.DataFrame, list[str]]:
    """The sheet with all of the schema's columns, and its problems."""
    columns = schema["properties"]
    try:
        sheet = read_sheet(path, required=schema["required"], optional=list(columns))
    except InputError as error:
        return pd.DataFrame(columns=list(columns)), [str(error)]
    problems = [
        f"{path}: unknown column {name!r}. {hint}"
        for name in sheet.columns.difference(list(columns))
        if (hint := did_you_mean(name, set(columns) - set(sheet.columns))).startswith("Did")
    ]
    sheet = sheet.reindex(columns=list(columns), fill_value="")
    find = Finder([Path(path).parent])
    for name, column in columns.items():
        if column.get("format") == "path":
            sheet[name] = [find(value) if value else "" for value in sheet[name]]
        if "enum" in column:
            sheet[name] = sheet[name].str.lower()
    problems += [f"{path}: {problem}" for problem in find.problems]
    problems += [
        f"{path}, line {line}: {problem}" for line, problem in _row_problems(sheet, schema)
    ]
    for _, rows in sheet.groupby("dataset"):
        problems += [f"{path}: {problem}" for problem in _sample_problems(rows)]
    if sheet.empty:
        problems.append(f"{path} has a header but no rows. Add a row for each lane or file.")
    return sheet, problems


def _row_problems(sheet: pd.DataFrame, schema: Schema) -> Iterator[tuple[object, str]]:
    for line, row in sheet.iterrows():
        for name, column in schema["properties"].items():
            if not row[name] and name in schema["required"]:
                yield line, f"{name} is empty. Fill it in on every row."
            elif row[name] and row[name] not in column.get("enum", [row[name]]):
                yield line, f"{name} is {row[name]!r}. Write one of {', '.join(column['enum'])}."
        if row["fastq_2"] and not row["fastq_1"]:
            yield line, "there is a fastq_2 but no fastq_1. Give both."
        elif sum(map(bool, row[ROUTES])) != 1:
            yield line, "give either fastq_1 and fastq_2, or bam, or counts."


def _sample_problems(rows: pd.DataFrame) -> Iterator[str]:
    """Problems between the rows of one data set."""
    yield from clashes("sample", rows["sample"])
    files = pd.Series(rows[[*ROUTES, "fastq_2", "fastq_3"]].to_numpy().ravel())
    for file in files[files.duplicated() & (files != "")].unique():
        yield f"{file} is named twice and would be counted twice. Remove or correct one."
    for sample, lanes in rows[rows["sample"] != ""].groupby("sample"):
        if len(lanes) > 1 and (lanes["fastq_1"] == "").any():
            yield (
                f"sample {sample!r} has {len(lanes)} rows, which only FASTQ lanes may. "
                "Give each BAM or count file a sample name of its own."
            )
        for name in ("chemistry", "strand", "barcodes"):
            if len(values := set(lanes[name]) - {""}) > 1:
                yield f"sample {sample!r} has as {name} {' and '.join(sorted(values))}. Choose one."
