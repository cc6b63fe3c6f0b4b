"""Small counts, and files of them written by other programs than veloflow."""

import warnings

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse


def barcodes(count, seed=0):
    letters = np.random.default_rng(seed).choice(list("ACGT"), (count, 16))
    return ["".join(row) for row in letters]


def make_counts(cells=40, genes=30, seed=0, ids=None):
    rng = np.random.default_rng(seed)
    means = rng.gamma(1, 2, genes) * rng.uniform(0.5, 2, (cells, 1))
    return AnnData(
        obs=pd.DataFrame(index=ids or barcodes(cells, seed)),
        var=pd.DataFrame(
            {"gene_id": [f"ENSMUSG{number:011}" for number in range(genes)]},
            index=[f"Gene{number}" for number in range(genes)],
        ),
        layers={
            "spliced": sparse.csr_matrix(rng.poisson(means).astype(np.float32)),
            "unspliced": sparse.csr_matrix(rng.poisson(means / 3).astype(np.float32)),
        },
    )


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def frame(adata, layer="spliced"):
    return pd.DataFrame(dense(adata.layers[layer]), adata.obs_names, adata.var_names)


def save_h5ad(adata, path):
    adata.copy().write_h5ad(path)
    return path


def save_loom(adata, path, **cell_attributes):
    """By loompy, as velocyto does."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import loompy

        layers = {name: dense(layer).T.astype(np.uint32) for name, layer in adata.layers.items()}
        genes = {"Gene": adata.var_names.to_numpy(str)}
        if "gene_id" in adata.var:
            genes["Accession"] = adata.var["gene_id"].to_numpy(str)
        cells = {"CellID": adata.obs_names.to_numpy(str), **cell_attributes}
        loompy.create(str(path), {"": layers["spliced"], **layers}, genes, cells)
    return path


def save_old_loom(adata, path):
    """Version 2 of the format: text is ASCII of fixed width, with XML entities."""

    def ascii_text(names):
        return np.array([name.encode("ascii", "xmlcharrefreplace") for name in names])

    with h5py.File(path, "w") as file:
        file.attrs["LOOM_SPEC_VERSION"] = np.bytes_("2.0.1")
        file["matrix"] = dense(adata.layers["spliced"]).T
        for name, layer in adata.layers.items():
            file[f"layers/{name}"] = dense(layer).T.astype(np.uint16)
        file["row_attrs/Gene"] = ascii_text(adata.var_names)
        file["row_attrs/Accession"] = ascii_text(adata.var["gene_id"])
        file["col_attrs/CellID"] = ascii_text(adata.obs_names)
    return path
