"""Loom files, read and written in blocks: on disk they are dense, with genes as rows."""

import html
from typing import Any

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow.counts.layers import VALUES_PER_BLOCK, as_counts
from veloflow.counts.names import first_column
from veloflow.errors import InputError
from veloflow.files import PathLike, replacing

CELL_NAMES = ["CellID", "obs_names", "cell_names", "barcode", "barcodes"]
GENE_NAMES = ["Gene", "var_names", "gene_names", "gene_name", "Accession", "gene_id"]
CHUNK = (512, 64)


def read_annotations(file: h5py.File) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """obs, var and obsm."""
    obs, obsm = _read_attributes(file, "col_attrs", CELL_NAMES)
    var, _ = _read_attributes(file, "row_attrs", GENE_NAMES)
    return obs, var, obsm


def _read_attributes(
    file: h5py.File, group: str, names: list[str]
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    columns, arrays = {}, {}
    for name, stored in file[group].items():
        if stored.ndim == 2 and stored.dtype.kind in "fiu":
            arrays[name] = stored[:]
        elif stored.ndim == 1 and stored.dtype.kind == "S":
            # Version 2 of the format holds ASCII, with XML entities for other characters.
            columns[name] = [html.unescape(text) for text in stored.asstr("utf-8")[:]]
        elif stored.ndim == 1:
            columns[name] = stored.asstr("utf-8")[:] if stored.dtype.kind == "O" else stored[:]
    table = pd.DataFrame(columns)
    if (index := first_column(table, names)) is None:
        raise InputError(
            f"{file.filename} has no {names[0]!r} among its {group}, so its names are lost. "
            f"Found: {', '.join(columns) or 'none'}. Give the h5ad file or kb folder instead."
        )
    return table.set_axis(table.pop(index).astype(str).to_numpy()), arrays


def read_layer(stored: h5py.Dataset, cells: int) -> sparse.csr_matrix:
    """The first cells of a layer, as cells x genes."""
    width = stored.chunks[1] if stored.chunks else 1
    step = max(1, VALUES_PER_BLOCK // stored.shape[0] // width) * width
    blocks = []
    for start in range(0, cells, step):
        block = stored[:, start : min(start + step, cells)]
        filled = np.flatnonzero(block != 0)
        genes, columns = np.divmod(filled, block.shape[1])
        entries = (block.ravel()[filled].astype(np.float32), (columns, genes))
        blocks.append(sparse.csr_matrix(entries, shape=block.shape[::-1]))
    return sparse.vstack(blocks, format="csr")


def write_loom(adata: AnnData, path: PathLike) -> None:
    """Write the count layers as velocyto does, so that scVelo and loompy open them."""
    layers = {
        name: as_counts(adata.layers.get(name, adata.shape))
        for name in ("spliced", "unspliced", "ambiguous")
    }
    genes = dict(adata.var.drop(columns=["symbol", "gene_id"], errors="ignore").items())
    genes["Gene"] = adata.var.get("symbol", adata.var_names)
    if "gene_id" in adata.var:
        genes["Accession"] = adata.var["gene_id"]
    with replacing(path) as partial, h5py.File(partial, "w") as file:
        file["attrs/LOOM_SPEC_VERSION"] = "3.0.0"
        for group in ("row_graphs", "col_graphs"):
            file.create_group(group)
        _write_attributes(file.create_group("row_attrs"), genes)
        cells = {**adata.obs, **adata.obsm, "CellID": adata.obs_names}
        _write_attributes(file.create_group("col_attrs"), cells)
        _write_layer(file, "matrix", layers["spliced"], np.float32)
        for name, counts in layers.items():
            whole = np.array_equal(counts.data, counts.data.round())
            _write_layer(file, f"layers/{name}", counts, np.uint32 if whole else np.float32)


def _write_attributes(group: h5py.Group, attributes: dict[str, Any]) -> None:
    for name, given in attributes.items():
        values = np.asarray(given)
        if values.dtype.kind in "fiub":
            group[name] = values.astype(np.uint8) if values.dtype == bool else values
        else:
            text = np.where(pd.isna(values), "", values.astype(str)).astype(object)
            group.create_dataset(name, data=text, dtype=h5py.string_dtype())


def _write_layer(file: h5py.File, name: str, counts: sparse.csr_matrix, dtype: type) -> None:
    cells, genes = counts.shape
    chunks = (min(genes, CHUNK[0]), min(cells, CHUNK[1]))
    stored = file.create_dataset(
        name, (genes, cells), dtype, chunks=chunks, compression="gzip", compression_opts=1
    )
    step = max(1, VALUES_PER_BLOCK // genes // CHUNK[1]) * CHUNK[1]
    for start in range(0, cells, step):
        if (block := counts[start : start + step]).nnz:
            stored[:, start : start + step] = block.T.astype(dtype).toarray(order="C")
