"""The genes that show the flow best, and the constant rates that explain them."""

import numpy as np

from veloflow.orientation.evidence import Evidence

FEWEST, SHARE = 200, 0.2
LARGEST_VOTE = 0.08


def velocity_genes(evidence: Evidence) -> np.ndarray:
    """A mask of the genes that vary most along the flow, as against across it.

    Cosines in gene space follow the largest numbers, so a gene such as a hormone can decide them
    alone. One with over `LARGEST_VOTE` of the chosen genes' local variance is left out.
    """
    space, averaging, speeds = evidence.space, evidence.flow.averaging, evidence.speeds
    centred = evidence.spliced - space.mean[0]
    local_mean = averaging @ centred

    def local_variance(weights: np.ndarray) -> np.ndarray:
        squares = np.einsum("c,cg,cg->g", averaging.T @ weights, centred, centred)
        return (squares - np.einsum("c,cg,cg->g", weights, local_mean, local_mean)).clip(1e-12)  # type: ignore[no-any-return]

    change = evidence.smooth_directions @ (space.loadings[0] * space.spread[0])
    # No splicing rate explains a rise where no unspliced molecule was seen, so that is not counted.
    change[(change > 0) & (evidence.unspliced == 0)] = 0
    along = np.einsum("c,cg,cg->g", speeds, change, change)
    ranked = np.argsort(-along / local_variance(speeds), kind="stable")
    vote = local_variance(np.ones_like(speeds))
    genes = len(ranked)
    count = max(min(FEWEST, (genes + 1) // 2), int(SHARE * genes))
    largest = max(LARGEST_VOTE, 8 / count)  # among few genes, each has a large vote
    while True:
        loud = np.flatnonzero(vote[ranked[:count]] > largest * vote[ranked[:count]].sum())
        if not 0 < len(loud) <= len(ranked) - count:
            return np.isin(np.arange(genes), ranked[:count])
        ranked = np.delete(ranked, loud)


def base_rates(evidence: Evidence, velocities: np.ndarray) -> np.ndarray:
    """2 x genes: one splicing and one decay rate per gene, for velocities given in coordinates.

    Least squares on u = (gamma s + v) / beta. A gene whose unspliced counts show no lead keeps
    within a factor of four of the typical gene, in units of its own spread.
    """
    space = evidence.space
    centred = velocities - velocities.mean(axis=0)
    loadings, cells = space.loadings[0], len(velocities)
    with_spliced, with_unspliced = (
        np.einsum("dg,dg->g", loadings, centred.T @ layer) / (cells * spread)
        for layer, spread in zip((evidence.spliced, evidence.unspliced), space.spread, strict=True)
    )
    variance = np.einsum("dg,dg->g", loadings, centred.T @ centred @ loadings) / cells
    lead = with_unspliced - with_spliced * space.correlation
    lead /= (variance - with_spliced**2).clip(1e-12)
    typical = np.median(np.abs(lead)) + 1e-12
    beta = space.spread[0] / space.spread[1] / lead.clip(typical / 4, typical * 4)
    made = beta * space.mean[1]
    drift = velocities.mean(axis=0) @ loadings * space.spread[0]
    gamma = np.maximum(made - drift, made / 4) / space.mean[0].clip(1e-6)
    return np.array([beta, gamma], np.float32).clip(1e-12)
