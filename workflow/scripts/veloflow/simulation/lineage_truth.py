"""How well a table of trajectories matches the lineages that are known to be there."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.optimize import linear_sum_assignment


def true_lineages(adata: AnnData) -> list[np.ndarray]:
    """A mask of cells for each way from a root type to a last type in `uns.transitions`.

    Where no type is a root, as in a loop, all cells are one lineage.
    """
    steps = pd.DataFrame(np.reshape(adata.uns["transitions"], (-1, 2)), columns=["from", "to"])
    growing = [[root] for root in sorted(set(steps["from"]) - set(steps["to"]))]
    masks = []
    while growing:
        way = growing.pop()
        onward = steps.loc[steps["from"] == way[-1], "to"]
        growing += [[*way, cell_type] for cell_type in onward]
        if onward.empty:
            masks.append(adata.obs["cell_type"].isin(way).to_numpy())
    return masks or [np.ones(adata.n_obs, bool)]


def score_trajectories(adata: AnnData, table: pd.DataFrame) -> dict[str, float]:
    """Pair lineages with trajectories by overlap; one without a partner scores 0.

    `hamming` is the percentage of cells on which a pair agrees, `overlap` its Jaccard index, and
    `pseudotime` the lowest Spearman correlation of a trajectory with `obs.true_time`.
    """
    times = table.pivot(index="cell", columns="trajectory", values="pseudotime")
    times = times.reindex(adata.obs_names)
    found, true = times.notna().to_numpy(float), np.array(true_lineages(adata), float)
    both = true @ found
    either = true.sum(1)[:, None] + found.sum(0) - both
    pairs, slots = linear_sum_assignment(both / either, maximize=True), max(both.shape)
    agreement = 1 - (either - both) / adata.n_obs
    scores = {
        "true": len(true),
        "found": times.shape[1],
        "hamming": 100 * agreement[pairs].sum() / slots,
        "overlap": (both / either)[pairs].sum() / slots,
    }
    if "true_time" in adata.obs:
        scores["pseudotime"] = times.corrwith(adata.obs["true_time"], method="spearman").min()
    return scores
