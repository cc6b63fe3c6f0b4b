"""Several samples as one data set, with every cell and every gene."""

import logging
from collections.abc import Mapping

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow.counts.names import distinct, gene_keys, name_genes
from veloflow.errors import InputError

logger = logging.getLogger(__name__)

LEAST_SHARED_GENES = 0.5


def merge_samples(samples: Mapping[str, AnnData]) -> AnnData:
    """Stack what `read_counts` gives, by sample name.

    Genes are matched by id where every sample has ids, and else by symbol; one that a sample lacks
    has no counts there. Writes `obs.sample`. Cell ids become `sample:id` unless they already tell
    the samples apart. Embeddings are left out, since each sample's is in a space of its own.
    """
    var, positions = _merge_genes(samples)
    obs = pd.concat([adata.obs for adata in samples.values()], join="outer")
    mixed = obs.select_dtypes("object").columns
    obs[mixed] = obs[mixed].map(str, na_action="ignore").astype("category")
    names = np.repeat(list(samples), [adata.n_obs for adata in samples.values()])
    obs = obs.set_axis(_cell_ids(obs.index, names))
    obs["sample"] = pd.Categorical(names, categories=list(samples))
    layers = {}
    for layer in dict.fromkeys(name for adata in samples.values() for name in adata.layers):
        blocks = []
        for adata, position in zip(samples.values(), positions, strict=True):
            own = sparse.csr_matrix(adata.layers.get(layer, adata.shape), dtype=np.float32)
            moved = (own.data, position[own.indices], own.indptr)
            blocks.append(sparse.csr_matrix(moved, shape=(adata.n_obs, len(var))))
        layers[layer] = sparse.vstack(blocks, format="csr")
        layers[layer].sort_indices()
    obsm = dict(next(iter(samples.values())).obsm) if len(samples) == 1 else {}
    return AnnData(obs=obs, var=var, layers=layers, obsm=obsm)


def _merge_genes(samples: Mapping[str, AnnData]) -> tuple[pd.DataFrame, list[np.ndarray]]:
    by_id = all("gene_id" in adata.var for adata in samples.values())
    tables = {
        name: adata.var.filter(["gene_id", "symbol"]).set_axis(gene_keys(adata.var, by_id))
        for name, adata in samples.items()
    }
    (first_name, first), *others = tables.items()
    for name, table in others:
        shared = table.index.isin(first.index).sum()
        if shared < LEAST_SHARED_GENES * min(len(table), len(first)):
            raise InputError(
                f"The samples {first_name!r} (with genes such as {first.index[0]}) and {name!r} "
                f"({table.index[0]}) share only {shared} genes. Count both against one annotation."
            )
    var = pd.concat(tables.values()).groupby(level=0, sort=False).first()
    for name, table in tables.items():
        if missing := len(var) - len(table):
            logger.warning("%s does not list %d genes, which count as zero there", name, missing)
    positions = [var.index.get_indexer(table.index).astype(np.int32) for table in tables.values()]
    return name_genes(var, by_symbol=True), positions


def _cell_ids(ids: pd.Index, samples: np.ndarray) -> list[str]:
    if ids.is_unique and not ids.str.fullmatch(r"[ACGTN]+(?:-\d+)?").any():
        return ids.tolist()
    bare = ids.str.replace(r"^.*:(?=[ACGTN]{8,})", "", regex=True)
    return distinct([f"{sample}:{cell}" for sample, cell in zip(samples, bare, strict=True)])
