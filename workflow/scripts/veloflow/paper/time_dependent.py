"""The DeepVelo paper's simulation in which decay rises with time and turns three genes around."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scvelo.datasets import simulation

CELLS, GENES = 500, 40
TURNED = (0, 1, 5)
STAGES = [f"Time {number}" for number in range(1, 6)]


def simulate(seed: int = 0) -> AnnData:
    """Layers scaled to a mean of 0.4, `obs.true_time`, its fifths as `obs.stage`, and `X_plane`.

    As in the authors' notebook, the t of the rising rate runs from 0.1 to 5 over the cells.
    They do not normalise. A last gene, Rest, gives all cells one size, so that normalising changes
    nothing; it is the most expressed, and is to be dropped as such.
    """
    rising = 5 * (1 - np.exp(-0.3 * np.linspace(0.1, 5, CELLS)))
    common = {"t_max": 25, "beta": 0.3, "noise_level": 0.8, "random_seed": seed}
    made = simulation(CELLS, GENES, alpha=5, gamma=0.5, **common)
    turned = simulation(CELLS, GENES, alpha=30, gamma=rising, **common)
    is_turned = np.isin(np.arange(GENES), TURNED)
    layers = {
        name: np.where(is_turned, turned.layers[name], made.layers[name])
        for name in ("spliced", "unspliced")
    }
    layers = {name: (0.4 * values / values.mean()).astype("f4") for name, values in layers.items()}
    centred = layers["spliced"] - layers["spliced"].mean(axis=0)
    time = made.obs["true_t"].to_numpy()
    obs = {"true_time": time, "stage": pd.qcut(time, len(STAGES), STAGES).as_unordered()}
    return AnnData(
        obs=pd.DataFrame(obs, [f"cell{number}" for number in range(CELLS)]),
        var=pd.DataFrame(index=[f"Gene{number}" for number in range(GENES)] + ["Rest"]),
        layers={name: _with_rest(values) for name, values in layers.items()},
        obsm={"X_plane": centred @ np.linalg.svd(centred, full_matrices=False).Vh[:2].T},
    )


def _with_rest(values: np.ndarray) -> np.ndarray:
    sizes = values.sum(axis=1, keepdims=True)
    return np.hstack([values, 2 * sizes.max() - sizes])
