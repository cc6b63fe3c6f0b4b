"""Tables of labels and coordinates by cell id, as Seurat and Loupe export them."""

import logging

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow.counts.barcodes import match_cells
from veloflow.counts.embeddings import coordinate_columns
from veloflow.counts.names import SAMPLE_COLUMNS, first_column
from veloflow.errors import InputError
from veloflow.fields import record
from veloflow.files import PathLike
from veloflow.sheets import read_sheet

logger = logging.getLogger(__name__)

ID_COLUMNS = ["cell", "cell_id", "barcode", "barcodes", "cell_barcode", "cells", "obs_names"]
MISSING = ["", "NA", "NaN", "nan", "N/A", "#N/A"]


def read_metadata(path: PathLike, cell_type: str | None = None) -> pd.DataFrame:
    """The table as text, indexed by cell id."""
    table = read_sheet(path, optional=[*ID_COLUMNS, *filter(None, [cell_type])])
    if table.empty:
        raise InputError(f"{path} has a header but no rows. Export it again.")
    column = first_column(table, ID_COLUMNS)
    # R's row names are the ids, unless they are mere row numbers.
    if "" in table and not (column and table[""].str.isdecimal().all()):
        column = ""
    ids = table.pop(table.columns[0] if column is None else column)
    if (ids == "").all() or (column is None and ids.nunique() <= len(ids) / 2):
        raise InputError(f"{path} has no cell ids. Put them in a first column named `cell`.")
    table = table.drop(columns="", errors="ignore").set_axis(ids.to_numpy())
    return table[~table.reset_index(names="").duplicated().to_numpy()]


def join_metadata(adata: AnnData, path: PathLike, cell_type: str | None = None) -> np.ndarray:
    """Add a table's columns to `obs` and its coordinates to `obsm`. Returns which cells it has."""
    table = read_metadata(path, cell_type)
    positions = match_cells(_samples(adata.obs), _samples(table), path)
    listed = positions >= 0
    logger.info(
        "%s: %d of its %d rows match, which is %.1f%% of the cells",
        *(path, listed.sum(), len(table), 100 * listed.mean()),
    )
    record(adata)["metadata_match_rate"] = float(listed.mean())
    table = table.iloc[positions].set_axis(adata.obs_names)
    table.loc[~listed] = ""
    for name, columns in coordinate_columns(table).items():
        coordinates = np.column_stack([_coordinates(table.pop(c), path) for c in columns])
        adata.obsm[name] = coordinates
        listed &= np.isfinite(coordinates).all(axis=1)
    if not listed.any():
        raise InputError(f"{path} gives no cell all its coordinates. Fill or remove those columns.")
    if "sample" not in adata.obs and (column := first_column(table, SAMPLE_COLUMNS)):
        adata.obs["sample"] = table[column].replace("", "unknown").astype("category")
    for name, text in table.items():
        if name != "sample":
            adata.obs[name] = text.astype("category") if name == cell_type else _typed(text)
    return listed


def _samples(table: pd.DataFrame) -> pd.Series:
    column = first_column(table, SAMPLE_COLUMNS)
    return table[column].astype(str) if column else pd.Series("", table.index)


def _numbers(text: pd.Series) -> pd.Series:
    """NaN where there is no number. A lone comma is a decimal comma."""
    return pd.to_numeric(text.str.replace(",", ".").str.replace("−", "-"), errors="coerce")


def _coordinates(text: pd.Series, path: PathLike) -> np.ndarray:
    numbers = _numbers(text)
    if len(wrong := text[numbers.isna() & ~text.isin(MISSING)]):
        raise InputError(
            f"{path}: {text.name} of cell {wrong.index[0]!r} is {wrong.iloc[0]!r}. Write a number."
        )
    return numbers.to_numpy(np.float64)


def _typed(text: pd.Series) -> pd.Series:
    """Numbers if all values are numbers, and none is a name such as 001; else categories."""
    values = pd.Series(text[~text.isin(MISSING)].unique(), dtype=object)
    if _numbers(values).notna().all() and not values.str.match(r"0\d").any():
        return _numbers(text)
    return text.where(text != "").astype("category")
