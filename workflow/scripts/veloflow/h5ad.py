"""Reading and writing parts of the workflow's h5ad files, whose layers are large."""

import shutil
from collections.abc import Sequence

import h5py
import numpy as np
from anndata import AnnData
from anndata.io import read_elem, write_elem

from veloflow.files import PathLike, replacing


def read_h5ad(path: PathLike, layers: Sequence[str] = ()) -> AnnData:
    """Annotations, embeddings and graphs, with the named layers only and without X."""
    with h5py.File(path) as file:
        parts = {key: read_elem(file[key]) for key in ("obs", "var", "obsm", "obsp", "uns")}
        return AnnData(**parts, layers={name: read_elem(file["layers"][name]) for name in layers})


def read_columns(path: PathLike, layer: str, genes: Sequence[int]) -> np.ndarray:
    """Cells x genes of a dense layer, for genes given by position."""
    unique, inverse = np.unique(genes, return_inverse=True)
    with h5py.File(path) as file:
        return file["layers"][layer][:, unique][:, inverse]  # type: ignore[no-any-return]


def open_layer(path: PathLike, name: str) -> h5py.Dataset:
    """A dense layer that stays on disk, for code that reads it in runs of cells."""
    return h5py.File(path)["layers"][name]


def write_h5ad(adata: AnnData, path: PathLike) -> None:
    with replacing(path) as partial:
        adata.write_h5ad(partial)


def add_layer(path: PathLike, name: str, values: np.ndarray) -> None:
    with h5py.File(path, "r+") as file:
        write_elem(file["layers"], name, values)


def write_extended(adata: AnnData, source: PathLike, path: PathLike) -> None:
    """A copy of the file that `adata` was partly read from, with what `adata` has gained."""
    with replacing(path) as partial:
        shutil.copyfile(source, partial)
        with h5py.File(partial, "r+") as file:
            for key in "obs", "var":
                write_elem(file, key, getattr(adata, key))
            for key in "obsm", "varm", "uns":
                write_elem(file, key, dict(getattr(adata, key)))
            for name, values in adata.layers.items():
                if name is not None and name not in file["layers"]:
                    write_elem(file["layers"], name, values)
