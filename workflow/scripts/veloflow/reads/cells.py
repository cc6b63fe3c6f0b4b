"""Which barcodes are cells: those on the user's list, or those above the knee."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.sheets import read_text

LEAST_CALLED = 0.05
_BARCODE = re.compile(r"(?<![A-Za-z])[ACGTN]{6,}(?:_[ACGTN]{6,})*(?:-\d+)?(?=x?\b|_)")


def read_barcodes(path: PathLike) -> list[str]:
    """One a line, without "-1". Headers, quotes, prefixes and further columns are passed over."""
    lines = read_text(path).splitlines()
    names = [found[0] for line in lines if (found := _BARCODE.findall(line))]
    if not names:
        # Some platforms number their barcodes.
        names = [name for line in lines if (name := re.split(r"[\t,;]", line)[0].strip('" '))]
    if not names:
        raise InputError(f"{path} lists no barcodes. It needs one on each line.")
    return sorted({name.removesuffix("-1") for name in names})


def _unmatched(path: PathLike, listed: Sequence[str], found: Sequence[str]) -> InputError:
    return InputError(
        f"The barcodes in {path} are not this sample's: it lists {', '.join(listed[:3])}, and "
        f"the sample has {', '.join(found[:3])}. Give the sample's own list, or none, and the "
        "cells are called."
    )


def check_barcodes(sampled: pd.Series, barcodes: PathLike | None) -> None:
    """Refuses a list that has none of the barcodes of a sample of reads."""
    if barcodes is not None:
        listed, found = read_barcodes(barcodes), sampled.value_counts().index
        if not found.str.removesuffix("-1").isin(listed).any():
            raise _unmatched(barcodes, listed, list(found))


def call_cells(molecules: np.ndarray) -> np.ndarray:
    """True for barcodes with at least a tenth of the molecules of the cells' 99th percentile.

    Where those would be most of the barcodes, the empty droplets are already gone and all are kept.
    """
    ranked = np.sort(molecules[molecules > 0])[::-1]
    if not len(ranked):
        return molecules > 0
    cells = int(np.searchsorted(np.cumsum(ranked), ranked.sum() / 2)) + 1
    # The number of cells and the threshold depend on each other, and settle in a few rounds.
    for _ in range(20):
        cells = int(np.count_nonzero(ranked >= ranked[cells // 100] / 10))
    return molecules >= ranked[cells - 1 if 2 * cells < len(ranked) else -1]  # type: ignore[no-any-return]


def choose_cells(molecules: pd.Series, barcodes: PathLike | None) -> tuple[pd.Index, str]:
    """The cells' barcodes in order, and whether they come from the "list" or the "knee"."""
    called = molecules.index[call_cells(molecules.to_numpy())]
    if barcodes is None:
        return called.sort_values(), "knee"
    listed = pd.Index(read_barcodes(barcodes))
    # Another sample's list has hits too: empty droplets, and a few cells by chance.
    if len(called) and listed.isin(called).mean() < LEAST_CALLED:
        raise _unmatched(barcodes, list(listed), list(molecules.nlargest(3).index))
    return listed, "list"
