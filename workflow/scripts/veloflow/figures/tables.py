"""The tables that panels draw, taken from an AnnData."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow import fields
from veloflow.figures.style import Colours, palette
from veloflow.gene_names import match_genes

METHOD_COLOURS = {
    "deepvelo_oriented": "#0072b2",
    "deepvelo": "#56b4e9",
    "scvelo_dynamical": "#854e00",
    "scvelo_stochastic": "#e69f00",
    "scvelo_steady_state": "#cc79a7",
}
# Columns of the workflow's tables that hold names, which may look like numbers.
TEXT_COLUMNS = ("group", "name", "term_a", "term_b", "root", "end", "class", "link")
_PER_CELL = {"confidence": "confidence", "velocity_pseudotime": "pseudotime", "sample": "sample"}


def type_colours(adata: AnnData) -> Colours:
    return palette(fields.cell_types(adata).cat.categories)


def cell_table(adata: AnnData) -> pd.DataFrame:
    """Per cell: x, y, the arrow dx, dy, cell_type, and any confidence, pseudotime and sample."""
    table = pd.DataFrame(
        np.c_[fields.embedding(adata), fields.arrows(adata)],
        index=adata.obs_names.rename("cell"),
        columns=["x", "y", "dx", "dy"],
    )
    known = {name: adata.obs[key].array for key, name in _PER_CELL.items() if key in adata.obs}
    return table.assign(cell_type=fields.cell_types(adata).array, **known)


def transition_table(adata: AnnData) -> pd.DataFrame:
    """Directed PAGA as source, target and strength. scVelo keeps sources in the columns."""
    names = fields.cell_types(adata).cat.categories
    links = sparse.coo_array(adata.uns["paga"]["transitions_confidence"])
    table = pd.DataFrame(
        {"source": names[links.col], "target": names[links.row], "strength": links.data}
    )
    return table[table["strength"] > 0]


def gene_positions(adata: AnnData, genes: Sequence[str]) -> dict[str, int]:
    """The column of each gene that is there, in the given order."""
    first = match_genes(adata.var, genes).drop_duplicates("name")
    found = dict(zip(first["name"], first["position"], strict=True))
    return {gene: found[gene] for gene in genes if gene in found}


def gene_labels(adata: AnnData, genes: Sequence[str]) -> list[str]:
    """Each gene's symbol, or its own name where it has no symbol to itself."""
    symbols = (adata.raw or adata).var.get("symbol", pd.Series()).dropna().astype(str)
    own = symbols[symbols != ""].drop_duplicates(keep=False)
    return [own.get(gene, gene) for gene in genes]


def shuffled(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """At most so many rows in a fixed random order, so that no cell type hides the others."""
    return table.iloc[np.random.default_rng(0).permutation(len(table))[:most]]


def phase_table(adata: AnnData, gene: int) -> pd.DataFrame:
    """Per cell, for the gene in this column: spliced, unspliced, velocity and cell_type."""
    layers = {"spliced": "Ms", "unspliced": "Mu", "velocity": "velocity"}
    layers |= {name: name for name in ["velocity_unspliced"] if name in adata.layers}
    values = {name: np.asarray(adata.layers[layer][:, gene]) for name, layer in layers.items()}
    types = fields.cell_types(adata).array
    return pd.DataFrame(values, adata.obs_names.rename("cell")).assign(cell_type=types)


def expression_table(adata: AnnData, genes: Sequence[str]) -> pd.DataFrame:
    """Cells x genes of log-normalised expression, from all genes where `raw` holds them."""
    source = adata.raw or adata
    values = sparse.csr_array(source.X)[:, source.var_names.get_indexer(genes)].toarray()
    return pd.DataFrame(values, adata.obs_names, gene_labels(adata, genes))
