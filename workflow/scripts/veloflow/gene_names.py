"""Lists of gene names, and which of the data's genes they mean."""

import csv
import logging
import os
import re
from collections.abc import Iterable
from itertools import dropwhile

import numpy as np
import pandas as pd

from veloflow.errors import InputError
from veloflow.files import PathLike, replacing
from veloflow.sheets import read_text

logger = logging.getLogger(__name__)

# Only Ensembl ids lose a suffix: AC004556.1 and Ighd1-1 are whole names.
_ENSEMBL_VERSION = r"^(ENS[A-Z]*G\d+)\.\d+$"
_MOST_NAMED = 20
# "TF" would otherwise be taken for transferrin.
_HEADER = re.compile(r"tfs?|x|v1|(gene|tf|hgnc|mgi)?[ _.]?(genes?|names?|symbols?|ids?)", re.I)


def read_names(path: PathLike) -> list[str]:
    """The distinct names in a file that holds one column of them, or one row."""
    text = re.sub("[;\t]", ",", read_text(path))
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    rows = [[field.strip() for field in row if field.strip()] for row in csv.reader(lines)]
    # A gene's name holds no space, so a first field with one belongs to a title.
    rows = list(dropwhile(lambda row: " " in row[0], filter(None, rows)))
    if len(rows) > 1 and (wide := next((row for row in rows if len(row) > 1), None)):
        raise InputError(
            f"{path} has several columns ({', '.join(wide[:3])}). Keep the one with gene names."
        )
    names = [name for row in rows for name in row]
    if names and _HEADER.fullmatch(names[0]):
        del names[0]
    if not names:
        raise InputError(f"{path} holds no gene names. Write one name a line.")
    return list(dict.fromkeys(names))


def write_names(names: Iterable[str], path: PathLike) -> None:
    with replacing(path) as partial:
        partial.write_text("".join(f"{name}\n" for name in names), "utf-8")


def _relaxed(names: pd.Series) -> pd.Series:
    return names.str.upper().str.replace(_ENSEMBL_VERSION, r"\1", regex=True)


def match_genes(var: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """A row (`name`, `position` in `var`) for each name and each gene that it means.

    A gene answers to its index entry, `symbol` and `gene_id`. Letter case and Ensembl versions are
    ignored only for names with no exact match, since the fly's `dl` and `Dl` are two genes.
    """
    columns = [var.index, *(var[key] for key in ("symbol", "gene_id") if key in var)]
    aliases = pd.concat([pd.Series(np.asarray(column)) for column in columns]).dropna().astype(str)
    known = pd.DataFrame({"key": aliases.to_numpy(), "position": aliases.index})
    wanted = pd.DataFrame({"name": list(dict.fromkeys(map(str, names)))}, dtype=object)
    wanted["key"] = wanted["name"].str.strip()
    exact = wanted.merge(known, on="key")
    rest = wanted[~wanted["name"].isin(exact["name"])]
    relaxed = rest.assign(key=_relaxed(rest["key"])).merge(
        known.assign(key=_relaxed(known["key"])), on="key"
    )
    return pd.concat([exact, relaxed])[["name", "position"]].drop_duplicates(ignore_index=True)


def require_genes(var: pd.DataFrame, names: Iterable[str], source: str) -> pd.DataFrame:
    """`match_genes`, with the overlap logged. A `source` that shares no gene is refused."""
    names = list(dict.fromkeys(names))
    matches = match_genes(var, names)
    if matches.empty:
        raise InputError(
            f"None of the {len(names)} genes in {source} (such as {', '.join(names[:3])}) is in "
            f"the data (which has {', '.join(map(str, var.index[:3]))}). Check the species. Where "
            "the data has only ids, add a `symbol` column to its genes or use a list of ids."
        )
    found = set(matches["name"])
    logger.info("%d of the %d genes in %s are in the data", len(found), len(names), source)
    if 0 < len(names) - len(found) <= _MOST_NAMED:
        logger.info("Not found: %s", ", ".join(name for name in names if name not in found))
    return matches


def is_listed(var: pd.DataFrame, genes: PathLike | Iterable[str], what: str) -> np.ndarray:
    """For each gene of `var`, whether a file or some names list it. No overlap is refused."""
    if isinstance(genes, str | os.PathLike):
        genes, what = read_names(genes), str(genes)
    return np.isin(np.arange(len(var)), require_genes(var, genes, what)["position"])
