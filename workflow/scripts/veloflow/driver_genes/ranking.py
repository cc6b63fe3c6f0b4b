"""The table of drivers."""

import logging
import os
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow import fields
from veloflow.driver_genes.correlation import correlate, p_values
from veloflow.fate_mapping import fate_table
from veloflow.files import PathLike
from veloflow.gene_names import is_listed, read_names

logger = logging.getLogger(__name__)

_LEAST_CELLS = 10
_COLUMNS = ["gene", "rank", "correlation", "p_value", "adjusted_p_value"]

# Cell positions, and for those cells a column per lineage or branch.
type Traits = tuple[np.ndarray, pd.DataFrame]


def drivers(
    adata: AnnData,
    *,
    transcription_factors: PathLike | Sequence[str] | None = None,
    fates: pd.DataFrame | None = None,
    branches: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Rank all expressed genes (`adata.raw`) by their correlation with each fate's probability.

    `fates` is the table of `veloflow.fates`, by default the last one computed. A lone fate has the
    same probability everywhere, so pseudotime takes its place. Given the table of
    `veloflow.branches`, genes are ranked along each branch's pseudotime instead.
    `transcription_factors`, a file or the names, adds the column `transcription_factor`.

    Writes `drivers` or `branch_drivers` in `uns["veloflow"]`.
    """
    expression = adata.raw or adata
    if branches is None:
        by, groups = "lineage", _fate_traits(adata, fate_table(adata) if fates is None else fates)
    else:
        by, groups = "branch", _branch_traits(adata, branches)
    tables = []
    for cells, traits in groups:
        if len(cells) < _LEAST_CELLS:
            logger.info("No drivers for %s: only %d cells", ", ".join(traits), len(cells))
            continue
        correlations = correlate(expression.X, cells, traits.to_numpy(np.float64))
        for name, column in zip(traits, correlations.T, strict=True):
            ranked = _rank(pd.Series(column, expression.var_names).dropna(), len(cells))
            tables.append(ranked.assign(**{by: name})[[by, *_COLUMNS]])
    tables = [table for table in tables if len(table)]
    table = (
        pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=[by, *_COLUMNS])
    )

    if "symbol" in expression.var:
        table["symbol"] = table["gene"].map(expression.var["symbol"].astype(object))
    if transcription_factors is not None:
        names, source = transcription_factors, "the transcription factors"
        if isinstance(names, str | os.PathLike):
            names, source = read_names(names), str(names)
        factors = expression.var_names[is_listed(expression.var, names, source)]
        table["transcription_factor"] = table["gene"].isin(factors)
    table["trust"] = fields.require(adata, "verdict", "velocity")["trust"]
    fields.record(adata)["drivers" if branches is None else "branch_drivers"] = table
    return table


def top_drivers(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """The rows of each lineage's best `count` genes, among those that rise with it."""
    return table[(table["rank"] <= count) & (table["correlation"] > 0)]


def _fate_traits(adata: AnnData, fates: pd.DataFrame) -> Iterator[Traits]:
    if fates.empty:
        return
    traits = fates.pivot(index="cell", columns="lineage", values="probability")
    traits = traits[fates["lineage"].unique()]
    cells = adata.obs_names.get_indexer(traits.index)
    if traits.shape[1] == 1:
        traits = adata.obs["velocity_pseudotime"].iloc[cells].to_frame(traits.columns[0])
    yield cells, traits


def _branch_traits(adata: AnnData, branches: pd.DataFrame) -> Iterator[Traits]:
    for name, rows in branches.dropna().groupby("branch", sort=False, observed=True):
        yield adata.obs_names.get_indexer(rows["cell"]), rows["pseudotime"].to_frame(str(name))


def _rank(correlation: pd.Series, cells: int) -> pd.DataFrame:
    from scipy.stats import false_discovery_control

    table = correlation.sort_values(ascending=False, kind="stable").rename_axis("gene")
    table = table.reset_index(name="correlation")
    table["rank"] = np.arange(1, len(table) + 1)
    table["p_value"] = p_values(table["correlation"].to_numpy(), cells)
    table["adjusted_p_value"] = false_discovery_control(table["p_value"])
    return table
