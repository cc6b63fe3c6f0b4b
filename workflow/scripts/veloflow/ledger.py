"""The account of every cell and gene from input to result."""

from typing import Literal

import pandas as pd
from anndata import AnnData

from veloflow.fields import record

type Kind = Literal["cells", "genes"]
COLUMNS = ["stage", "kind", "reason", "lost"]


def begin(adata: AnnData) -> None:
    """Open the account at the present numbers of cells and genes."""
    record(adata).pop("ledger", None)
    record(adata)["input"] = {"cells": adata.n_obs, "genes": adata.n_vars}


def note(adata: AnnData, stage: str, kind: Kind, lost: int, reason: str) -> None:
    """Record that a stage drops this many cells or genes. A loss of none is not recorded."""
    if lost:
        rows = [*_losses(adata), (stage, kind, reason, int(lost))]
        ledger = pd.DataFrame(rows, columns=COLUMNS)
        record(adata)["ledger"] = ledger.rename(index=str)


def table(adata: AnnData) -> pd.DataFrame:
    """The columns stage, kind, reason, lost and remaining: first the input, then each loss."""
    rows = []
    for kind, present in (("cells", adata.n_obs), ("genes", adata.n_vars)):
        losses = [row for row in _losses(adata) if row[1] == kind]
        lost = sum(row[3] for row in losses)
        remaining = int(record(adata).get("input", {}).get(kind, present + lost))
        if remaining - lost > present:
            losses.append(("other", kind, "removed outside veloflow", remaining - lost - present))
        for row in [("input", kind, "in the input", 0), *losses]:
            remaining -= row[3]
            rows.append((*row, remaining))
    return pd.DataFrame(rows, columns=[*COLUMNS, "remaining"])


def _losses(adata: AnnData) -> list[tuple[str, str, str, int]]:
    ledger = record(adata).get("ledger")
    return [] if ledger is None else list(ledger[COLUMNS].itertuples(index=False, name=None))
