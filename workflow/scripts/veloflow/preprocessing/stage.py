"""The preprocessing stage: scVelo's recipe, step by step."""

import logging
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow.components import principal_components
from veloflow.counts import clean_counts
from veloflow.counts.dataset import UNLABELLED
from veloflow.errors import InputError, did_you_mean, require_cell_types
from veloflow.fields import record
from veloflow.nearest import edge_matrix, nearest_others, sample_cells
from veloflow.preprocessing import filters, space
from veloflow.preprocessing.coupling import coupling
from veloflow.preprocessing.layout import Landmarks, fuzzy_graph
from veloflow.preprocessing.smoothing import smoothed
from veloflow.undoing import all_or_nothing

log = logging.getLogger(__name__)
CLUSTERS, MARKER_TYPES = "veloflow_cluster", "marker_type"


def _to_median_size(counts: sparse.csr_matrix, sizes: pd.Series) -> sparse.csr_matrix:
    """New values on the same sparsity pattern, so that the caller's matrix stays as it was."""
    totals = sizes.to_numpy(np.float32)
    factors = np.median(totals[totals > 0]) / np.where(totals > 0, totals, 1)
    values = np.repeat(factors, np.diff(counts.indptr))
    values *= counts.data
    return sparse.csr_matrix((values, counts.indices, counts.indptr), counts.shape)


def _log_expression(adata: AnnData) -> AnnData:
    values = _to_median_size(adata.layers["spliced"], adata.obs["spliced_counts"])
    np.log1p(values.data, out=values.data)
    return AnnData(values, obs=adata.obs[[]], var=adata.var.copy())


def _as_labels(adata: AnnData, column: str) -> None:
    if column not in adata.obs:
        raise InputError(f"The cells have no column {column!r}. {did_you_mean(column, adata.obs)}")
    labels = adata.obs[column].astype("category").cat.rename_categories(str)
    if labels.isna().any():
        names = labels.cat.categories.union([UNLABELLED], sort=False)
        labels = labels.cat.set_categories(names).fillna(UNLABELLED)
    adata.obs[column] = labels


def _drop_other_types(cells: filters.Selection, column: str | None, wanted: Sequence[str]) -> None:
    if column is None:
        raise InputError("`keep_cell_types` needs `cell_type` or `markers` to say what cells are.")
    labels = cells.adata.obs[column]
    require_cell_types(wanted, labels.cat.categories, "preprocess.keep_cell_types")
    cells.drop(~labels.isin(wanted), "not of a chosen cell type")


def _select_genes(
    adata: AnnData,
    expression: AnnData,
    count: int,
    min_shared_counts: int,
    drop_top_expressed: float,
    seed: int,
) -> filters.Selection:
    spliced, unspliced = adata.layers["spliced"], adata.layers["unspliced"]
    genes = filters.Selection(adata, "genes")
    genes.drop(
        filters.shared_counts(spliced, unspliced) < max(min_shared_counts, 1e-12),
        f"under {min_shared_counts} counts in cells that have both spliced and unspliced ones",
    )
    genes.drop(filters.constant_genes(spliced, seed), "the same count in every cell")
    variable = filters.most_variable(expression.X, genes.kept, count, seed)
    genes.drop(~variable, f"not among the {count:,} most variable")
    totals = np.asarray(spliced.sum(axis=0)).ravel()
    highest = totals > np.quantile(totals[genes.kept], 1 - drop_top_expressed)
    genes.drop(highest, f"among the {drop_top_expressed:.0%} most expressed")
    return genes


def _join_neighbours(adata: AnnData, key: str, neighbours: int) -> None:
    distances, near = nearest_others(np.asarray(adata.obsm[key], np.float32), neighbours - 1)
    # A distance of zero would vanish from the sparse matrix.
    adata.obsp["distances"] = edge_matrix(near, distances.clip(1e-6))
    adata.obsp["connectivities"] = fuzzy_graph(distances, near)
    adata.uns["neighbors"] = {
        "connectivities_key": "connectivities",
        "distances_key": "distances",
        "params": {"n_neighbors": near.shape[1] + 1, "method": "umap", "use_rep": key},
    }
    if "sample" in adata.obs and adata.obs["sample"].nunique() > 1:
        adata.obs["sample_mixing"] = space.sample_mixing(adata.obs["sample"], near)


def smoothed_layers(adata: AnnData) -> Iterator[tuple[str, np.ndarray]]:
    """`Ms`, then `Mu`, each made only when asked for."""
    for name, counts in ("Ms", "spliced"), ("Mu", "unspliced"):
        log.info("Smoothing the %s counts", counts)
        yield name, smoothed(adata.layers[counts], adata.obsp["connectivities"])


def split_off_expression(adata: AnnData) -> AnnData:
    """Take `raw` out of `adata`, without copying its matrix."""
    expression = AnnData(adata.raw.X, obs=adata.obs[[]], var=adata.raw.var)
    adata.raw = None
    return expression


@all_or_nothing
def preprocess(
    adata: AnnData,
    *,
    cell_type: str | None = None,
    embedding: str | None = None,
    min_genes: int = 0,
    max_mito_share: float = 1.0,
    markers: Mapping[str, Sequence[str]] | None = None,
    keep_cell_types: Sequence[str] | None = None,
    max_cells: int | None = None,
    min_shared_counts: int = 20,
    genes: int = 2000,
    drop_top_expressed: float = 0.0,
    components: int = 30,
    representation: str = "pca",
    neighbours: int = 30,
    resolution: float = 1.0,
    smooth: bool = True,
    seed: int = 0,
) -> None:
    """Filter, normalise and smooth the layers `spliced` and `unspliced`, in place.

    `cell_type` names a column of labels; without it or `markers`, cells are clustered. `embedding`
    names coordinates in `obsm`; without it `X_umap` is used, and computed if there is none.
    config/README.md explains the other settings. After an error, `adata` is as it was.

    `adata` is cut to the chosen cells and genes, and `raw` holds all genes, log-normalised. Writes
    `X`; the layers `spliced` and `unspliced` (normalised) and, with `smooth`, `Ms` and `Mu`;
    `obsm.X_pca`; `obsp.distances` and `obsp.connectivities`; and in `obs` `n_genes`,
    `spliced_counts`, `unspliced_counts`, `mito_share` and, for several samples, `sample_mixing`.
    """
    if "basis" in record(adata):
        raise InputError("This data is preprocessed already. Start again from the raw counts.")
    clean_counts(adata)
    if embedding is not None or "X_umap" in adata.obsm:
        embedding = space.stored_key(adata, embedding or "X_umap")
    if representation not in ("pca", "harmony"):
        representation = space.stored_key(adata, representation)

    log.info("Filtering %d cells and %d genes", *adata.shape)
    filters.measure_cells(adata)
    cells = filters.Selection(adata, "cells")
    cells.drop(adata.obs["spliced_counts"] == 0, "no spliced counts")
    cells.drop(adata.obs["n_genes"] < min_genes, f"under {min_genes} genes")
    cells.drop(adata.obs["mito_share"] > max_mito_share, f"over {max_mito_share:.0%} mitochondrial")
    if markers:
        from veloflow.preprocessing.markers import type_by_markers

        cell_type = MARKER_TYPES
        adata.obs[cell_type] = type_by_markers(_log_expression(adata)[cells.kept], markers, seed)
    if cell_type is not None:
        _as_labels(adata, cell_type)
    if keep_cell_types:
        _drop_other_types(cells, cell_type, [str(name) for name in keep_cell_types])
    if max_cells is not None:
        drawn = np.flatnonzero(cells.kept)[sample_cells(cells.kept.sum(), max_cells, seed)]
        cells.drop(~np.isin(np.arange(adata.n_obs), drawn), f"not among {max_cells:,} drawn")
    cells.apply()

    expression = _log_expression(adata)
    chosen = _select_genes(adata, expression, genes, min_shared_counts, drop_top_expressed, seed)
    adata.raw = None  # It is set after the last cut, since anndata copies it at each.
    chosen.apply()
    cells, spliced = filters.Selection(adata, "cells"), adata.layers["spliced"]
    cells.drop(filters.row_sums(spliced) == 0, "no spliced counts of the chosen genes")
    cells.drop(filters.repeated_cells(spliced), "the same counts as another cell")
    del spliced
    cells.apply()
    adata.raw = expression if cells.kept.all() else expression[cells.kept]
    del expression

    for name in "unspliced", "spliced":
        adata.layers[name] = _to_median_size(adata.layers[name], adata.obs[f"{name}_counts"])
    normalised = adata.layers["spliced"]
    logged = np.log1p(normalised.data)
    adata.X = sparse.csr_matrix((logged, normalised.indices, normalised.indptr), adata.shape)

    log.info("Finding neighbours of %d cells on %d genes", *adata.shape)
    key = {"pca": "X_pca", "harmony": "X_harmony"}.get(representation, representation)
    adata.obsm["X_pca"] = principal_components(adata.X, components, seed)
    if representation == "harmony":
        adata.obsm[key] = space.harmonised(adata, seed)
    _join_neighbours(adata, key, neighbours)

    if embedding is None or cell_type is None:
        landmarks = Landmarks(np.asarray(adata.obsm[key], np.float32), neighbours, seed)
    if embedding is None:
        log.info("Laying out a UMAP")
        adata.obsm[embedding := "X_umap"] = landmarks.umap()
    if cell_type is None:
        log.info("Clustering")
        adata.obs[cell_type := CLUSTERS] = landmarks.clusters(resolution)
        _as_labels(adata, cell_type)
    adata.obs[cell_type] = adata.obs[cell_type].cat.remove_unused_categories()
    basis = embedding.removeprefix("X_")
    adata.obsm[f"X_{basis}"] = np.asarray(adata.obsm[embedding])
    if smooth:
        adata.layers.update(smoothed_layers(adata))
    record(adata).update(cell_type=cell_type, basis=basis, coupling=coupling(adata, seed))
