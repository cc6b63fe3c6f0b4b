"""The tables of regulators and of their links."""

import logging
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow import fields
from veloflow.errors import InputError, did_you_mean
from veloflow.files import PathLike
from veloflow.gene_names import is_listed
from veloflow.regulation.links import Links, calibrated_links, published_links
from veloflow.tables import stack

logger = logging.getLogger(__name__)

_RANKED_BY = {"calibrated": ["score"], "published": ["targets", "score"]}
_FEWEST_CELLS = 30
_FEWEST_DETECTED = 10
_RANKING = {
    "trajectory": object,
    "gene": object,
    "rank": int,
    "score": float,
    "targets": int,
    "significant": bool,
}
_NETWORK = {
    "source": object,
    "target": object,
    "trajectory": object,
    "bits": float,
    "z": float,
    "adjusted_p": float,
}


def regulators(
    adata: AnnData,
    transcription_factors: PathLike | Sequence[str],
    *,
    trajectories: pd.DataFrame | None = None,
    method: Literal["calibrated", "published"] = "calibrated",
    false_discovery_rate: float = 0.05,
    links: int | None = 1000,
    max_cells: int = 5000,
) -> pd.DataFrame:
    """Rank transcription factors (a file, or the names) on each trajectory.

    Factors are looked up among all expressed genes (`adata.raw`); targets are the genes of `adata`.
    `trajectories` has the columns `cell`, `trajectory` and `pseudotime`, and is by default the last
    one computed. Longer ones are thinned evenly to `max_cells`.

    `calibrated` asks whether a factor predicts a target's unspliced RNA, keeps the links that
    pass `false_discovery_rate`, and ranks by how much of the trajectory's change a factor explains.
    `published` is TENET: it keeps the strongest `links`, or with `links=None` those whose z-score
    among all links passes that rate, and ranks by their number.

    Writes the tables `regulators`, which is returned, and `network` in `uns["veloflow"]`.
    """
    if method not in _RANKED_BY:
        raise InputError(
            f"{method!r} is no method for regulators. {did_you_mean(method, _RANKED_BY)}"
        )
    if max_cells < _FEWEST_CELLS or not 0 < false_discovery_rate < 1:
        raise InputError(
            f"Regulators need max_cells of at least {_FEWEST_CELLS}, and a false_discovery_rate "
            "between 0 and 1."
        )
    trust = fields.trust(adata)
    if trajectories is None:
        trajectories = fields.require(adata, "trajectories", "trajectories")
    expression = adata.raw or adata
    is_factor = is_listed(expression.var, transcription_factors, "the transcription factors")
    listed = np.flatnonzero(is_factor)
    factor_values = sparse.csr_array(expression.X[:, listed])

    orders = _orders(adata, trajectories, max_cells)
    rankings, networks = [], []
    for name, cells in orders.items():
        x = factor_values[cells].toarray()
        y, u = (_log_layer(adata, layer, cells) for layer in ("spliced", "unspliced"))
        used, aimed = _detected(x), _detected(y if method == "published" else u)
        factors, targets = expression.var_names[listed[used]], adata.var_names[aimed]
        others = factors.to_numpy()[:, None] != targets.to_numpy()
        logger.info("%s: %d factors, %d targets, %d cells", name, *others.shape, len(cells))
        if not others.any():
            continue
        x, y, u = x[:, used], y[:, aimed], u[:, aimed]
        if method == "published":
            found = published_links(x, y, others, links, false_discovery_rate)
        else:
            depths = np.log1p(adata.obs[["spliced_counts", "unspliced_counts"]].to_numpy(float))
            found = calibrated_links(
                x, y, u, depths[cells], others, len(orders), false_discovery_rate
            )
        rankings.append(_ranking(found, factors, _RANKED_BY[method]).assign(trajectory=name))
        networks.append(_network(found, factors, targets).assign(trajectory=name))
    fields.note_choice(adata, "regulators", method=method)
    fields.record(adata).update(
        regulators=stack(rankings, _RANKING).assign(trust=trust),
        network=stack(networks, _NETWORK).assign(trust=trust),
    )
    return fields.record(adata)["regulators"]


def _orders(adata: AnnData, trajectories: pd.DataFrame, most: int) -> dict[str, np.ndarray]:
    """The positions of each trajectory's cells, earliest first."""
    if missing := {"cell", "trajectory", "pseudotime"} - set(trajectories):
        raise InputError(f"The table of trajectories lacks {', '.join(sorted(missing))}.")
    orders = {}
    timed = trajectories.dropna(subset="pseudotime")
    for name, rows in timed.groupby("trajectory", sort=False, observed=True):
        ids = rows.sort_values(["pseudotime", "cell"])["cell"]
        cells = adata.obs_names.get_indexer(ids)
        if (cells < 0).any():
            raise InputError(
                f"Trajectory {name} has the cell {ids[cells < 0].iloc[0]!r}, which the data lacks. "
                "Run veloflow.trajectories(adata) again."
            )
        if len(cells) < _FEWEST_CELLS:
            logger.info("No regulators for %s: only %d cells", name, len(cells))
            continue
        orders[str(name)] = cells[np.linspace(0, len(cells) - 1, min(most, len(cells)), dtype=int)]
    return orders


def _log_layer(adata: AnnData, layer: str, cells: np.ndarray) -> np.ndarray:
    return np.log1p(sparse.csr_array(adata.layers[layer][cells]).toarray())


def _detected(values: np.ndarray) -> np.ndarray:
    return (values > 0).sum(0) >= _FEWEST_DETECTED


def _ranking(links: Links, factors: pd.Index, by: list[str]) -> pd.DataFrame:
    table = pd.DataFrame({"gene": factors, "score": links.score, "targets": links.kept.sum(1)})
    table = table.sort_values(by, ascending=False, kind="stable")
    return table.assign(rank=np.arange(1, len(table) + 1), significant=table["targets"] > 0)


def _network(links: Links, factors: pd.Index, targets: pd.Index) -> pd.DataFrame:
    rows, columns = np.nonzero(links.kept)
    values = {name: getattr(links, name)[rows, columns] for name in ("bits", "z", "adjusted_p")}
    table = pd.DataFrame({"source": factors[rows], "target": targets[columns], **values})
    return table.sort_values("z", key=abs, ascending=False, kind="stable")
