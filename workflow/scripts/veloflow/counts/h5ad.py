"""Users' h5ad files, of which only the annotations and count layers are read."""

import warnings
from typing import Any

import anndata
import h5py
import pandas as pd
from anndata.io import read_elem, sparse_dataset
from scipy import sparse

from veloflow.counts.layers import VALUES_PER_BLOCK, as_counts


def read_annotations(file: h5py.File) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """obs, var and obsm."""
    with warnings.catch_warnings():
        # Both old formats and repeated names are dealt with here.
        warnings.simplefilter("ignore", anndata.OldFormatWarning)
        warnings.filterwarnings("ignore", ".* names are not unique")
        if isinstance(file["obs"], h5py.Dataset):
            # Before anndata 0.7, as in scVelo's data sets, labels were spread over the file.
            warnings.simplefilter("ignore", FutureWarning)
            whole = anndata.read_h5ad(file.filename)
            return whole.obs, whole.var, dict(whole.obsm)
        obsm = read_elem(file["obsm"]) if "obsm" in file else {}
        arrays = {k: v.to_numpy() if isinstance(v, pd.DataFrame) else v for k, v in obsm.items()}
        return read_elem(file["obs"]), read_elem(file["var"]), arrays


def read_layer(stored: h5py.Dataset | h5py.Group, cells: int) -> sparse.csr_matrix:
    """The first cells of a layer."""
    if isinstance(stored, h5py.Group):
        matrix = sparse_dataset(stored)
        return as_counts(matrix.to_memory() if cells == matrix.shape[0] else matrix[:cells])
    step = max(1, VALUES_PER_BLOCK // stored.shape[1])
    blocks = (stored.astype("f4")[i : min(i + step, cells)] for i in range(0, cells, step))
    return sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")
