"""A data set as the later stages expect it, whatever was done to its file before."""

import os
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from natsort import natsorted

from veloflow import ledger
from veloflow.counts.metadata import join_metadata
from veloflow.counts.names import as_text
from veloflow.counts.reading import read_counts
from veloflow.errors import InputError, did_you_mean
from veloflow.files import PathLike

UNLABELLED = "unlabelled"
# What scanpy, scVelo and Seurat leave behind, and would take up again.
_STALE = re.compile(
    r"X_pca|X_diffmap|velocity(_.*)?|fit_.*|initial_size.*|n_counts|root_cells|end_points"
    r"|latent_time|highly_variable.*|means?|std|dispersions.*|variances.*|vst[._].*|gene_count_corr"
)


def load_dataset(
    path: PathLike,
    metadata: PathLike | Sequence[PathLike] | None = None,
    cell_type: str | None = None,
    *,
    keep: Sequence[str] = (),
    nuclei: bool = False,
) -> AnnData:
    """Read counts, join tables of `metadata` by cell id, and begin the ledger.

    The result is as from `read_counts`, without `ambiguous`. Cells that the metadata does not list
    or place are dropped and counted. Results of earlier analyses, such as `X_pca`, are dropped
    unless named in `keep`. `obs[cell_type]` is categorical text, "unlabelled" where missing.
    """
    adata = read_counts(path, nuclei=nuclei, ambiguous=False)
    ledger.begin(adata)
    for fields in (adata.obs, adata.var, adata.obsm):
        for name in list(fields):
            if _STALE.fullmatch(name) and name not in (*keep, cell_type):
                del fields[name]
    tables = [metadata] if isinstance(metadata, str | os.PathLike) else list(metadata or ())
    adata = join_tables(adata, tables, cell_type)
    if cell_type:
        adata.obs[cell_type] = labels(adata.obs, cell_type, [path, *tables])
    return adata


def join_tables(adata: AnnData, tables: Sequence[PathLike], cell_type: str | None) -> AnnData:
    """The cells that all tables list, with the tables' columns."""
    for table in tables:
        listed = join_metadata(adata, table, cell_type)
        reason = f"not listed, or without coordinates, in {os.path.basename(table)}"
        ledger.note(adata, "metadata", "cells", int((~listed).sum()), reason)
        adata = _subset(adata, listed)
    # HDF5 reads a slash in a name as a folder.
    adata.obs.columns = [str(name).replace("/", "_") for name in adata.obs.columns]
    return adata


def labels(table: pd.DataFrame, column: str, sources: Sequence[object]) -> pd.Categorical:
    """A column of cell types as categorical text with no gaps."""
    where = " or ".join(map(str, sources))
    if column not in table:
        raise InputError(
            f"cell_type: there is no column {column!r} in {where}. "
            + did_you_mean(column, table.columns)
        )
    text = as_text(table[column]).replace("", UNLABELLED)
    names = natsorted(text.unique())
    if len(names) > max(100, len(text) / 2):
        raise InputError(
            f"cell_type: the column {column!r} in {where} has {len(names)} different values for "
            f"{len(text)} cells. Name a column of cell types, or none to have the cells clustered."
        )
    return pd.Categorical(text, categories=names)


def _subset(adata: AnnData, kept: np.ndarray) -> AnnData:
    """Takes `adata` apart, so that only one layer is held twice at a time."""
    if kept.all():
        return adata
    layers = {name: adata.layers.pop(name)[kept] for name in list(adata.layers)}
    subset = adata[kept].copy()
    subset.layers = layers
    return subset
