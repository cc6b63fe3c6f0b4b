"""The table of drivers."""

import logging
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow import fields
from veloflow.driver_genes.correlation import correlate, p_values
from veloflow.errors import InputError
from veloflow.fate_mapping import fate_table
from veloflow.files import PathLike
from veloflow.gene_names import is_listed
from veloflow.tables import stack

logger = logging.getLogger(__name__)

_LEAST_CELLS = 10
_EARLY_SHARE = 0.1
# A fate that is certain from the start keeps a constant gain, and so follows pseudotime.
_SUREST_START = 0.99
_COLUMNS = ["gene", "rank", "correlation", "p_value", "adjusted_p_value"]

# Cell positions, and for those cells a column per lineage or branch.
type Traits = tuple[np.ndarray, pd.DataFrame]


def drivers(
    adata: AnnData,
    *,
    against: Literal["commitment", "probability"] = "commitment",
    transcription_factors: PathLike | Sequence[str] | None = None,
    fates: pd.DataFrame | None = None,
    branches: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Rank all expressed genes (`adata.raw`) by their correlation with commitment to each fate.

    `against="probability"` uses the fate's probability as it is, as CellRank does. For a lone fate
    both use pseudotime. `fates` is the table of `veloflow.fates`, by default the last one. Given
    the table of `veloflow.branches`, genes are ranked along each branch's pseudotime instead.
    `transcription_factors`, a file or the names, adds the column `transcription_factor`.

    Writes `drivers` or `branch_drivers` in `uns["veloflow"]`.
    """
    if against not in ("commitment", "probability"):
        raise InputError(f"drivers.against is {against!r}. Choose 'commitment' or 'probability'.")
    expression = adata.raw or adata
    if branches is None:
        fates = fate_table(adata) if fates is None else fates
        fields.note_choice(adata, "drivers", against=against)
        by, groups = "lineage", _fate_traits(adata, fates, against)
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
            tables.append(ranked.assign(**{by: name}))
    table = stack(tables, [by, *_COLUMNS])

    if "symbol" in expression.var:
        table["symbol"] = table["gene"].map(expression.var["symbol"].astype(object))
    if transcription_factors is not None:
        listed = is_listed(expression.var, transcription_factors, "the transcription factors")
        factors = expression.var_names[listed]
        table["transcription_factor"] = table["gene"].isin(factors)
    table["trust"] = fields.trust(adata)
    fields.record(adata)["drivers" if branches is None else "branch_drivers"] = table
    return table


def top_drivers(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """The rows of each lineage's best `count` genes, among those that rise with it."""
    return table[(table["rank"] <= count) & (table["correlation"] > 0)]


def _fate_traits(adata: AnnData, fates: pd.DataFrame, against: str) -> Iterator[Traits]:
    if fates.empty:
        return
    traits = fates.pivot(index="cell", columns="lineage", values="probability")
    traits = traits[fates["lineage"].unique()]
    cells = adata.obs_names.get_indexer(traits.index)
    if against == "commitment" or traits.shape[1] == 1:
        traits = _commitment(traits, adata.obs["velocity_pseudotime"].to_numpy()[cells])
    yield cells, traits


def _commitment(chances: pd.DataFrame, pseudotime: np.ndarray) -> pd.DataFrame:
    """The probability gained since the start, times pseudotime.

    Progenitors already have a high probability of the commonest fate, so the probability alone
    makes their genes, such as ribosomal ones, that fate's drivers.
    """
    start = chances[pseudotime <= np.quantile(pseudotime, _EARLY_SHARE)].mean()
    gain = chances - start.clip(upper=_SUREST_START)
    return gain.clip(lower=0).mul(pseudotime, axis=0)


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
