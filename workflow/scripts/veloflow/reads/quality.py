"""A counted sample and the figures that the report shows of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow.errors import InputError
from veloflow.files import PathLike, write_json
from veloflow.h5ad import write_h5ad
from veloflow.reads.matrices import LAYERS, molecules_per_barcode

KNEE_POINTS = 300


@dataclass
class Sample:
    counts: AnnData
    quality: dict[str, Any]

    def write(self, name: str, counts: PathLike, quality: PathLike) -> None:
        write_h5ad(self.counts, counts)
        write_json({"sample": name} | self.quality, quality)


def describe(counts: AnnData, all_barcodes: pd.Series, path: object, **facts: Any) -> Sample:
    """Adds to `facts` what the cells' counts and the molecules of all barcodes show."""
    totals = {name: int(counts.layers[name].data.sum(dtype=float)) for name in LAYERS}
    molecules = sum(totals.values())
    if not molecules:
        raise InputError(
            f"{path} gave no molecule in any gene. Is the reference of another species or build?"
        )
    ranked = np.sort(all_barcodes[all_barcodes > 0].to_numpy())[::-1]
    ranks = np.unique(np.geomspace(1, len(ranked), KNEE_POINTS).round().astype(int))
    return Sample(
        counts,
        facts
        | {
            "cells": counts.n_obs,
            "molecules": molecules,
            "median_molecules": float(molecules_per_barcode(counts).median()),
            "shares": {name: total / molecules for name, total in totals.items()},
            "knee": {"rank": ranks.tolist(), "molecules": ranked[ranks - 1].astype(int).tolist()},
        },
    )
