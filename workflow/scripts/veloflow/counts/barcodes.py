"""Matching cell ids that two programs spell differently.

An id is a barcode and what stands around it: `sample:ACGTx`, `ACGT-1`, `sample_ACGT-1` or
`ACGT-1_2`. Ids with the same surroundings and sample form a group, which is one library. The
groups of the two sides are paired by name or, failing that, by the barcodes they share.
"""

import re

import numpy as np
import pandas as pd

from veloflow.errors import InputError

_ID = r"^(?P<prefix>.*?)(?<![A-Za-z])(?P<barcode>[ACGTN]{8,}(?:[-_+][ACGTN]{8,})*)x?(?P<suffix>.*)$"
LEAST_MATCH_RATE = 0.5
# Two libraries share a few barcodes in a hundred by chance.
CHANCE_OVERLAP = 0.2
NEARLY_ALL = 0.9
CURE = "Add a column `sample` with the samples' names, or begin each id with its sample's name."


def match_cells(cells: pd.Series, rows: pd.Series, source: object) -> np.ndarray:
    """For each cell, the position of its row in a table, or -1.

    Both arguments hold sample names ("" where unknown) and are indexed by cell id.
    """
    positions = np.full(len(cells), -1)
    if rows.index.is_unique:
        positions = rows.index.get_indexer(cells.index)
    if (positions >= 0).sum() < min(len(cells), len(rows)):
        names = sorted({*cells, *rows} - {""}, key=len, reverse=True)
        guessed = _by_barcode(_parse(cells, names), _parse(rows, names), source)
        positions = max(positions, guessed, key=lambda found: (found >= 0).sum())
    if (matched := (positions >= 0).sum()) < LEAST_MATCH_RATE * min(len(cells), len(rows)):
        raise InputError(
            f"{source}: only {matched} of its {len(rows)} rows ({matched / len(rows):.0%}) match "
            f"one of the {len(cells)} cells. It has ids such as {rows.index[0]!r}, and the counts "
            f"{cells.index[0]!r}. Check that both come from the same experiment."
        )
    return positions


def _parse(samples: pd.Series, names: list[str]) -> pd.DataFrame:
    ids = samples.index.to_series(index=range(len(samples)))
    parts = ids.str.extract(_ID)
    if (other := parts["barcode"].isna()).any():
        named = rf"(?s)^(?:(?P<prefix>{'|'.join(map(re.escape, names))})[:_-])?(?P<barcode>.*)"
        parts.loc[other, ["prefix", "barcode"]] = ids[other].str.extract(named).fillna("")
        parts.loc[other, "suffix"] = ""
    parts = parts.assign(id=ids, sample=samples.to_numpy(), position=parts.index)
    parts["group"] = parts.groupby(["sample", "prefix", "suffix"], sort=False).ngroup()
    return parts


def _by_barcode(cells: pd.DataFrame, rows: pd.DataFrame, source: object) -> np.ndarray:
    repeated = rows[rows.duplicated(["group", "barcode"])]
    if len(repeated):
        raise InputError(f"{source} has two rows for {repeated['id'].iloc[0]!r}. {CURE}")
    pairs = rows.merge(cells, on="barcode", suffixes=("", "_cell"))
    row_sizes, cell_sizes = rows["group"].value_counts(), cells["group"].value_counts()
    positions = np.full(len(cells), -1)
    for group, candidates in pairs.groupby("group"):
        chosen = _choose(candidates, cell_sizes.clip(upper=row_sizes[group]), source)
        taken = positions[chosen["position_cell"]] >= 0
        if len(doubtful := chosen[chosen["position"].duplicated() | taken]):
            raise InputError(
                f"{source}: the barcode of {doubtful['id'].iloc[0]!r} occurs in several samples, "
                f"and the id does not say which is meant. {CURE}"
            )
        positions[chosen["position_cell"]] = chosen["position"]
    return positions


def _choose(pairs: pd.DataFrame, possible: pd.Series, source: object) -> pd.DataFrame:
    """Of the pairs of one group's rows with cells of the same barcode, those that are meant."""
    shared = pairs["group_cell"].value_counts()
    likely = shared[shared >= CHANCE_OVERLAP * possible[shared.index]]
    groups = pairs.drop_duplicates("group_cell").set_index("group_cell")
    for own in ("prefix", "sample"):
        name = _name(groups[own].iloc[0])
        theirs = groups[["prefix_cell", "sample_cell"]].map(_name)
        named = groups.index[(theirs == name).any(axis=1)] if name else []
        if not len(named):
            continue
        if shared[named].sum() < shared.max() / 2 and len(likely):
            raise InputError(
                f"{source}: ids such as {pairs['id'].iloc[0]!r} name one sample but have the "
                f"barcodes of {groups['sample_cell'][shared.idxmax()]!r}. Check the sample names."
            )
        return pairs[pairs["group_cell"].isin(named)]
    if (likely >= NEARLY_ALL * pairs["position"].nunique()).sum() == 1:
        return pairs[pairs["group_cell"] == likely.idxmax()]
    pairs = pairs[pairs["group_cell"].isin(likely.index)]
    spelt_alike = pairs[pairs["id"] == pairs["id_cell"]]
    return spelt_alike if len(spelt_alike) >= NEARLY_ALL * pairs["position"].nunique() else pairs


def _name(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
