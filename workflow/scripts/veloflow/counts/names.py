"""Distinct names for cells and genes, and the columns that say what they are."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from veloflow.sheets import column_key

ID_COLUMNS = ["gene_id", "gene_ids", "Accession", "ensembl_id", "ensembl_gene_id", "feature_id"]
SYMBOL_COLUMNS = [
    *("symbol", "gene_symbol", "gene_symbols", "gene_name", "gene_names", "feature_name"),
    *("gene_short_name", "Gene"),
]
SAMPLE_COLUMNS = ["sample", "sample_id", "orig.ident", "batch"]
ENSEMBL_ID = r"(ENS[A-Z]*G\d+)(?:\.\d+)?"


def first_column(table: pd.DataFrame, names: Sequence[str]) -> str | None:
    """The first of these columns that the table has, however it is spelt."""
    by_key = {column_key(str(column)): column for column in reversed(table.columns)}
    by_key |= {column_key(name): name for name in names if name in table}
    return next((by_key[key] for key in map(column_key, names) if key in by_key), None)


def as_text(values: pd.Series) -> pd.Series:
    """Labels as text: 3.0 is "3", and a missing one is ""."""

    def text(value: object) -> str:
        whole = isinstance(value, float | np.floating) and value.is_integer()
        return str(int(value) if whole else value).strip()  # type: ignore[call-overload]

    codes, distinct = pd.factorize(values)
    return pd.Series(np.array([*map(text, distinct), ""], object)[codes], values.index)


def distinct(names: Sequence[str]) -> list[str]:
    """Repeats get -1, -2 and so on, but never a name that is already taken."""
    taken, repeats, result = set(names), dict.fromkeys(names, -1), []
    for name in names:
        new = name
        repeats[name] += 1
        while repeats[name] and (new := f"{name}-{repeats[name]}") in taken:
            repeats[name] += 1
        taken.add(new)
        result.append(new)
    return result


def name_genes(var: pd.DataFrame, by_symbol: bool = False) -> pd.DataFrame:
    """`var` with a distinct index, and with `gene_id` and `symbol` where they are known."""
    var = var.set_axis(var.index.astype(str).rename(None))
    names = var.index.to_series()
    named_by_id = names.str.fullmatch(ENSEMBL_ID).mean() > 0.5
    for key, columns, implied in (
        ("gene_id", ID_COLUMNS, named_by_id),
        ("symbol", SYMBOL_COLUMNS, not named_by_id),
    ):
        if column := first_column(var, columns):
            given = as_text(var[column]).to_numpy()
            var[key] = np.where(given == "", names, given)
        elif implied:
            var[key] = names.to_numpy()
    labels = var["symbol"].to_numpy() if by_symbol and "symbol" in var else names.to_numpy()
    # Numbered in the order of their ids, so that a name means the same gene in every file.
    order = np.argsort(var["gene_id"], kind="stable") if "gene_id" in var else np.arange(len(var))
    index = np.empty(len(var), object)
    index[order] = distinct(labels[order].tolist())
    return var.set_axis(index)


def gene_keys(var: pd.DataFrame, by_id: bool) -> list[str]:
    """What identifies each gene across files: its id without version, or else its symbol."""
    if by_id:
        return distinct([re.sub(f"^{ENSEMBL_ID}$", r"\1", name) for name in var["gene_id"]])
    symbols = list(var.get("symbol", var.index))
    present = set(symbols)
    # R numbers a repeat as Aldoa.1 and Python as Aldoa-1. Ighd1-1 is no repeat: there is no Ighd1.
    return distinct(
        [
            f"{repeat[1]}-{repeat[2]}"
            if (repeat := re.fullmatch(r"(.+)\.(\d+)", name)) and repeat[1] in present
            else name
            for name in symbols
        ]
    )


def name_cells(obs: pd.DataFrame) -> pd.DataFrame:
    """`obs` with a distinct index, and with `sample` where the file tells samples apart."""
    obs = obs.set_axis(obs.index.astype(str).rename(None))
    if column := first_column(obs, SAMPLE_COLUMNS):
        obs["sample"] = as_text(obs[column]).replace("", "unknown").astype("category")
    elif (prefixes := obs.index.str.extract(r"^(.+):[ACGTN]{8,}", expand=False)).notna().all():
        obs["sample"] = pd.Categorical(prefixes)
    if obs.index.has_duplicates and "sample" in obs:
        obs.index = obs["sample"].astype(str).to_numpy() + ":" + obs.index
    return obs if obs.index.is_unique else obs.set_axis(distinct(obs.index.tolist()))
