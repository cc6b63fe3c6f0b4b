"""The velocity graph, and the arrows, pseudotime and PAGA that rest on it."""

import numpy as np
from anndata import AnnData
from scipy import sparse

from veloflow import fields
from veloflow.edges import potential, unit
from veloflow.flow.kernels import step_cosines
from veloflow.flow.paga import paga
from veloflow.nearest import edge_matrix, sample_cells

SHARPNESS = 10.0
BLOCK = 5000


def embedded_arrows(positions: np.ndarray, near: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """scVelo's projection: the expected unit step, less the one that density alone gives."""
    odds = np.sign(cosines) * np.expm1(SHARPNESS * np.abs(cosines))
    staying = np.expm1(SHARPNESS * self_transitions(cosines))
    odds /= (np.abs(odds).sum(axis=1) + staying).clip(1e-12)[:, None]
    odds -= odds.mean(axis=1, keepdims=True)
    return np.einsum("ck,ckd->cd", odds, unit(positions[near] - positions[:, None]))  # type: ignore[no-any-return]


def self_transitions(cosines: np.ndarray) -> np.ndarray:
    best = cosines.max(axis=1).clip(0)
    return (np.percentile(best, 98) - best).clip(0, 1)  # type: ignore[no-any-return]


def speeds(spliced: np.ndarray, velocity: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """Root mean square velocity, with each gene in units of its own spread."""
    variance = spliced[sample_cells(len(spliced), BLOCK, seed=0)][:, genes].var(axis=0)
    weights = 1 / (variance.clip(1e-12) * genes.sum())
    parts = np.array_split(velocity, -(-len(velocity) // BLOCK))
    return np.sqrt(np.concatenate([part[:, genes] ** 2 @ weights for part in parts]))  # type: ignore[no-any-return]


def pseudotime(distances: np.ndarray, near: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """The order that best fits the progress along all edges. Each connected part starts at 0."""
    progress = edge_matrix(near, distances * cosines)
    order = potential(progress)
    parts, part = sparse.csgraph.connected_components(progress)
    start = np.full(parts, np.inf)
    np.minimum.at(start, part, order)
    order -= start[part]
    return (order / (order.max() + 1e-12)).astype(np.float32)  # type: ignore[no-any-return]


def project(adata: AnnData) -> None:
    """From the layer `velocity` and `var.velocity_genes` to the graph and what rests on it.

    `veloflow.velocity` calls this. Call it again after changing either by hand. Writes
    `uns.velocity_graph`, `uns.velocity_graph_neg`, `uns.paga`, `obsm.velocity_<basis>`, and in
    `obs` `velocity_speed`, `velocity_self_transition` and `velocity_pseudotime`.
    """
    spliced, velocity = adata.layers["Ms"], adata.layers["velocity"]
    genes, near = adata.var["velocity_genes"].to_numpy(bool), fields.neighbours(adata)
    fitted = adata.uns.get("velocity_params", {})
    roots = fitted.get("mode") == "stochastic"  # as scVelo does for this model alone
    cosines = step_cosines(spliced, velocity, near, genes, centre=True, roots=roots)
    for key, part in (
        ("velocity_graph", cosines.clip(0)),
        ("velocity_graph_neg", cosines.clip(max=0)),
    ):
        adata.uns[key] = edge_matrix(near, part).sorted_indices()
        adata.uns[key].eliminate_zeros()
    speed = speeds(spliced, velocity, genes)
    distances = np.sort(adata.obsp["distances"].data.reshape(near.shape), axis=1)
    order = pseudotime(distances, near, cosines)
    adata.obs["velocity_speed"] = speed
    adata.obs["velocity_self_transition"] = self_transitions(cosines)
    adata.obs["velocity_pseudotime"] = order

    record = fields.record(adata)
    # The projection knows only directions, so resting cells would get arrows as long as any.
    length = np.minimum(1, speed / (np.quantile(speed, 0.75) + 1e-20))
    arrows = embedded_arrows(fields.embedding(adata).astype(np.float32), near, cosines)
    adata.obsm[f"velocity_{record['basis']}"] = arrows * length[:, None]
    settings = {"embeddings": [record["basis"]], "n_recurse_neighbors": 1}
    adata.uns["velocity_params"] = fitted | settings

    groups = fields.cell_types(adata).cat.codes.to_numpy(np.int64)
    adata.uns["paga"] = {"groups": record["cell_type"], **paga(groups, near, cosines)}
    adata.uns[f"{record['cell_type']}_sizes"] = np.bincount(groups)
