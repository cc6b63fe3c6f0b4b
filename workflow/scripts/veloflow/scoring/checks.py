"""How far arrows and pseudotime agree with what the user knows. Nothing here steers velocity."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow import fields
from veloflow.errors import InputError, did_you_mean, require_cell_types

_COLUMNS = ["check", "measure", "value", "expected", "agrees", "reading"]
_TIME = re.compile(r"([^\d-]*?)[\s_]*((?:^-)?\d+(?:[.,]\d+)?)[\s_]*(\D*)")


def check_direction(
    adata: AnnData,
    *,
    root: str | None = None,
    sampling_time: str | None = None,
    time_order: Sequence[str] = (),
) -> pd.DataFrame:
    """Compare arrows and pseudotime with a `root` cell type and a `sampling_time` column of obs.

    `time_order` lists the times, earliest first, where their names do not give the order.
    Returns a row per check and measure: its `value`, the one `expected` by chance, and a `reading`.

    Writes `uns["veloflow"]["checks"]`.
    """
    trust = fields.trust(adata)
    rows = []
    if root is not None:
        rows += _root_rows(adata, str(root))
    if sampling_time is not None:
        rows += _time_rows(adata, sampling_time, time_order)
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"agrees": "boolean"}).assign(trust=trust)
    fields.record(adata)["checks"] = table
    return table


def _row(check: str, measure: str, value: float, expected: float, says: str) -> tuple[object, ...]:
    if np.isnan(value):
        return check, measure, value, expected, None, "No cells allow this comparison."
    return check, measure, value, expected, bool(value > expected), says.format(value)


def _root_rows(adata: AnnData, root: str) -> list[tuple[object, ...]]:
    types = fields.cell_types(adata)
    require_cell_types([root], types.unique(), "checks.root")
    later = (types != root).to_numpy()
    ranks = adata.obs["velocity_pseudotime"].rank().to_numpy()
    earlier = np.nan
    if later.any():
        earlier = (ranks[later].mean() - (later.sum() + 1) / 2) / (~later).sum()
    return [
        _row(
            "root",
            "arrows",
            _share_forward(adata, later.astype(float)),
            0.5,
            "At the root's border, {:.0%} of arrows point away from it.",
        ),
        _row(
            "root",
            "pseudotime",
            earlier,
            0.5,
            "A root cell comes before another cell in {:.0%} of pairs.",
        ),
    ]


def _time_rows(adata: AnnData, column: str, order: Sequence[str]) -> list[tuple[object, ...]]:
    if column not in adata.obs:
        hint = did_you_mean(column, adata.obs.columns)
        raise InputError(f"checks.sampling_time: the cells have no column {column!r}. {hint}")
    times = ordered_times(adata.obs[column], order).rank()
    correlation = np.nan
    pseudotime = adata.obs["velocity_pseudotime"][times.notna()]
    if times.nunique() > 1 and pseudotime.nunique() > 1:
        correlation = times.corr(pseudotime.rank())
    return [
        _row(
            "sampling_time",
            "arrows",
            _share_forward(adata, times.to_numpy()),
            0.5,
            "Where sampling times mix, {:.0%} of arrows point to the later cells.",
        ),
        _row(
            "sampling_time",
            "pseudotime",
            correlation,
            0.0,
            "Pseudotime and sampling time have a rank correlation of {:.2f}.",
        ),
    ]


def ordered_times(labels: pd.Series, order: Sequence[str] = ()) -> pd.Series:
    """Numbers in the order of the times, such as `day 2` and `day 10`. NaN where one is missing."""
    if pd.api.types.is_numeric_dtype(labels) and not len(order):
        return labels.astype(float)
    text = labels.astype(object).map(lambda label: str(label).strip(), na_action="ignore")
    present = [label for label in text.dropna().unique() if label]
    if len(order):
        values = {str(label): float(number) for number, label in enumerate(order)}
        if unlisted := [label for label in present if label not in values]:
            raise InputError(f"checks.time_order lacks the sampling time {unlisted[0]!r}. Add it.")
        return text.map(values).astype(float)
    parts = {
        label: _TIME.fullmatch(label.lower())
        for label in present
        if label.lower() not in ("na", "nan")
    }
    units = {part and (part[1], part[3].removesuffix("s")) for part in parts.values()}
    if None in units or len(units) > 1:
        raise InputError(
            f"The order of the sampling times in {labels.name!r} is unclear "
            f"({', '.join(present[:6])}). List them, earliest first, under `checks.time_order`."
        )
    values = {label: float(part[2].replace(",", ".")) for label, part in parts.items() if part}
    return text.map(values).astype(float)


def _share_forward(adata: AnnData, times: np.ndarray) -> float:
    """Of the cells whose neighbours differ in time, those whose cosines favour the later ones."""
    graph = sparse.coo_array(adata.uns["velocity_graph"] + adata.uns["velocity_graph_neg"])
    edges = pd.DataFrame({"cell": graph.row, "cosine": graph.data, "time": times[graph.col]})
    edges = edges.dropna()
    offset = edges["time"] - edges.groupby("cell")["time"].transform("mean")
    covariance = np.bincount(edges["cell"], offset * edges["cosine"])
    mixed = covariance[covariance != 0]
    return float((mixed > 0).mean()) if len(mixed) else np.nan
