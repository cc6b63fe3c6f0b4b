"""Choosing cells and genes. Every loss goes into the ledger."""

from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow import ledger
from veloflow.errors import InputError
from veloflow.nearest import sample_cells

FEWEST = {"cells": 50, "genes": 10}
BLOCK = 10_000
SAMPLE = 30_000
MEAN_BINS = 20


class Selection:
    """The cells or genes still kept. The data is cut once, by `apply`, since that copies it."""

    def __init__(self, adata: AnnData, kind: Literal["cells", "genes"]) -> None:
        self.adata, self.kind = adata, kind
        self.kept = np.ones(adata.n_obs if kind == "cells" else adata.n_vars, bool)
        self.losses: list[str] = []

    def drop(self, unwanted: np.ndarray | pd.Series, reason: str) -> None:
        lost = self.kept & np.asarray(unwanted)
        ledger.note(self.adata, "preprocess", self.kind, int(lost.sum()), reason)
        self.kept &= ~lost
        if lost.any():
            self.losses.append(f"{lost.sum():,}: {reason}")
        if self.kept.sum() < FEWEST[self.kind]:
            raise InputError(
                f"Only {self.kept.sum()} of {len(self.kept):,} {self.kind} are left, and velocity "
                f"needs {FEWEST[self.kind]}. Dropped were {'; '.join(self.losses) or 'none'}. "
                "Check the counts, or loosen the settings under `preprocess`."
            )

    def apply(self) -> None:
        if self.kept.all():
            return
        adata, cells = self.adata, self.kind == "cells"
        # The layers are cut one by one, so that only one exists twice at a time.
        layers = {name: adata.layers.pop(name) for name in ("unspliced", "spliced")}
        # anndata has no public way to subset in place; scanpy calls these too.
        (adata._inplace_subset_obs if cells else adata._inplace_subset_var)(self.kept)
        for name in list(layers):
            adata.layers[name] = layers.pop(name)[self.kept if cells else np.s_[:, self.kept]]


def row_sums(counts: sparse.csr_matrix) -> np.ndarray:
    return np.asarray(counts.sum(axis=1)).ravel()


def measure_cells(adata: AnnData) -> None:
    spliced, unspliced = adata.layers["spliced"], adata.layers["unspliced"]
    names = adata.var.get("symbol", adata.var_names.to_series()).astype(str)
    mitochondrial = names.str.upper().str.startswith("MT-").to_numpy(np.float32)
    obs = adata.obs
    obs["spliced_counts"], obs["unspliced_counts"] = row_sums(spliced), row_sums(unspliced)
    obs["n_genes"] = np.concatenate(
        [
            np.diff((spliced[first : first + BLOCK] + unspliced[first : first + BLOCK]).indptr)
            for first in range(0, adata.n_obs, BLOCK)
        ]
    )
    total = (obs["spliced_counts"] + obs["unspliced_counts"]).clip(lower=1e-12)
    obs["mito_share"] = (spliced @ mitochondrial + unspliced @ mitochondrial) / total


def shared_counts(spliced: sparse.csr_matrix, unspliced: sparse.csr_matrix) -> np.ndarray:
    """Per gene, the counts in cells that have both spliced and unspliced molecules of it."""
    total = np.zeros(spliced.shape[1])
    for first in range(0, spliced.shape[0], BLOCK):
        s, u = spliced[first : first + BLOCK], unspliced[first : first + BLOCK]
        total += np.asarray((s.multiply(u > 0) + u.multiply(s > 0)).sum(axis=0)).ravel()
    return total


def constant_genes(counts: sparse.csr_matrix, seed: int) -> np.ndarray:
    sample = counts[sample_cells(counts.shape[0], SAMPLE, seed)]
    return sample.max(axis=0).toarray().ravel() == sample.min(axis=0).toarray().ravel()  # type: ignore[no-any-return]


def normalised_dispersions(logged: sparse.csr_matrix) -> np.ndarray:
    """Seurat's measure, as scanpy gives it. scanpy would load and compile for seconds in each job.

    It is a gene's log of variance over mean, standardised among the genes of about its mean.
    """
    cells, (mean, squares) = logged.shape[0], np.zeros((2, logged.shape[1]))
    for first in range(0, cells, BLOCK):
        values = logged[first : first + BLOCK].astype(np.float64).expm1()
        mean += row_sums(values.T) / cells
        squares += row_sums(values.power(2).T) / cells
    variance = (squares - mean**2) * cells / (cells - 1)
    dispersion = np.log(pd.Series(variance).where(variance > 0) / mean)
    alike = dispersion.groupby(pd.cut(np.log1p(mean), MEAN_BINS, labels=False))
    standardised = (dispersion - alike.transform("mean")) / alike.transform("std")
    return standardised.mask(dispersion.notna() & (alike.transform("count") == 1), 1).to_numpy()  # type: ignore[no-any-return]


def most_variable(
    expression: sparse.csr_matrix, eligible: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """A mask of the `count` eligible genes with the highest normalised dispersion."""
    if eligible.sum() <= count:
        return eligible
    sample = expression[sample_cells(expression.shape[0], SAMPLE, seed)][:, eligible]
    ranked = np.argsort(-normalised_dispersions(sample), kind="stable")
    return np.isin(np.arange(len(eligible)), np.flatnonzero(eligible)[ranked[:count]])


def repeated_cells(spliced: sparse.csr_matrix) -> np.ndarray:
    """Cells whose counts equal an earlier cell's: they have no way between them."""
    probes = np.random.default_rng(0).random((spliced.shape[1], 4), np.float32)
    return pd.DataFrame(spliced @ probes).duplicated().to_numpy()  # type: ignore[no-any-return]
