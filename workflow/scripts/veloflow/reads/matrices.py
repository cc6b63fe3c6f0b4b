"""The three layers of one sample as an AnnData, and kb's layers as those three."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import io, sparse

from veloflow.errors import InputError
from veloflow.sheets import read_text

LAYERS = ("spliced", "unspliced", "ambiguous")


def counts_adata(
    layers: Mapping[str, Any], barcodes: Iterable[str], genes: pd.DataFrame
) -> AnnData:
    """`genes` has the columns gene_id and symbol."""
    matrices = {name: sparse.csr_matrix(layers[name]) for name in LAYERS}
    obs = pd.DataFrame(index=pd.Index(list(barcodes), dtype=object))
    var = genes.set_axis(list(genes["gene_id"]))
    return AnnData(matrices["spliced"], obs=obs, var=var, layers=matrices)


def assign_ambiguous(mature: Any, nascent: Any, ambiguous: Any, nuclei: bool) -> dict[str, Any]:
    """The layers of a pseudo-aligner as velocyto's.

    What it calls ambiguous is a molecule seen only within exons, which a nascent transcript has
    too. In whole cells these are most of the spliced molecules; in nuclei they count as unspliced.
    """
    return {
        "spliced": mature if nuclei else mature + ambiguous,
        "unspliced": nascent + ambiguous if nuclei else nascent,
        "ambiguous": sparse.csr_matrix(ambiguous.shape, dtype=ambiguous.dtype),
    }


def molecules_per_barcode(adata: AnnData) -> pd.Series:
    totals = sum(np.asarray(adata.layers[name].sum(axis=1)).ravel() for name in LAYERS)
    return pd.Series(totals, index=adata.obs_names)


def take_cells(adata: AnnData, cells: pd.Index) -> AnnData:
    """The rows of these barcodes. One without molecules gets a row of zeros."""
    rows = adata.obs_names.get_indexer(cells)
    present = np.flatnonzero(rows >= 0)
    ones = np.ones(len(present), np.int8)
    selector = sparse.csr_matrix((ones, (present, rows[present])), (len(cells), adata.n_obs))
    layers = {name: (selector @ adata.layers[name]).sorted_indices() for name in LAYERS}
    return counts_adata(layers, cells, adata.var)


def find_file(folder: Path, name: str) -> Path:
    """The file of this name, or its gzipped form."""
    for path in (folder / name, folder / f"{name}.gz"):
        if path.exists():
            return path
    raise InputError(f"{folder} has no {name}. Copy the whole folder, or count the sample again.")


def read_rows(folder: Path, name: str) -> list[list[str]]:
    lines = read_text(find_file(folder, name)).splitlines()
    return [line.split("\t") for line in lines if line.strip()]


def read_names(folder: Path, name: str) -> list[str]:
    return [row[0].strip() for row in read_rows(folder, name)]


def read_matrix(folder: Path, name: str, shape: tuple[int, int]) -> sparse.csr_matrix:
    """A Matrix Market file, which must have the shape that the lists beside it give."""
    path = find_file(folder, name)
    try:
        matrix = sparse.csr_matrix(io.mmread(path), dtype=np.float32)
    except (ValueError, EOFError, OSError) as error:
        raise InputError(f"{path} is truncated or damaged ({error}). Copy it again.") from None
    if matrix.shape != shape:
        raise InputError(
            f"{path} is {matrix.shape[0]} x {matrix.shape[1]}, but the lists beside it make it "
            f"{shape[0]} x {shape[1]}. Give a folder that one run wrote."
        )
    return matrix


def read_kb_counts(folder: Path, nuclei: bool) -> tuple[AnnData, float]:
    """A counts folder of kb's nac workflow, and the share of molecules that kb left ambiguous."""
    barcodes = read_names(folder, "cells_x_genes.barcodes.txt")
    genes = pd.DataFrame({"gene_id": read_names(folder, "cells_x_genes.genes.txt")})
    named = any(folder.glob("cells_x_genes.genes.names.txt*"))
    symbols = read_names(folder, "cells_x_genes.genes.names.txt") if named else []
    genes["symbol"] = symbols if len(symbols) == len(genes) else genes["gene_id"]
    mature, nascent, ambiguous = (
        read_matrix(folder, f"cells_x_genes.{name}.mtx", (len(barcodes), len(genes)))
        for name in ("mature", "nascent", "ambiguous")
    )
    totals = [matrix.data.sum(dtype=float) for matrix in (mature, nascent, ambiguous)]
    layers = assign_ambiguous(mature, nascent, ambiguous, nuclei)
    return counts_adata(layers, barcodes, genes), totals[2] / max(sum(totals), 1)
