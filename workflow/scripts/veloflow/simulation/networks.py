"""One lineage in which a few of the transcription factors drive known targets."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

_STEPS = 400
# Mature RNA follows transcription with this delay, in steps.
_DELAY = 12


def simulate_network(
    *,
    cells: int = 1000,
    genes: int = 300,
    factors: int = 40,
    regulators: int = 5,
    targets_each: int = 20,
    variation: float = 0.5,
    seed: int = 0,
) -> AnnData:
    """Counts with `obs.true_time`, `var.factor`, `var.regulator` and `var.regulated_by`.

    Every gene rises and falls smoothly over time, and differs between cells by `variation` (the
    standard deviation of its logarithm). A target copies both from its regulator, a third of them
    inversely. Half of the idle factors are expressed five times as highly as the regulators.
    """
    rng = np.random.default_rng(seed)
    step = rng.integers(_STEPS, size=cells)
    noise = rng.normal(size=(genes, _STEPS))
    course = np.array([gaussian_filter1d(row, rng.uniform(10, 60)) for row in noise]).T
    course = 0.8 * (course - course.mean(0)) / course.std(0)
    own = variation * rng.normal(size=(cells, genes))

    source = np.arange(regulators).repeat(targets_each)
    targets = factors + np.arange(len(source))
    sign = rng.choice([1, 1, -1], len(source))
    course[:, targets] = sign * _delayed(course)[:, source]
    own[:, targets] = (sign * own[:, source] + own[:, targets]) / np.sqrt(2)

    level = rng.lognormal(0.5, 0.7, genes)
    level[:factors] = 2
    level[regulators:factors:2] *= 5
    scale = level * rng.lognormal(0, 0.3, (cells, 1))
    # A target's mature RNA has had little time to follow its regulator's level in the cell.
    lasting = np.where(np.isin(np.arange(genes), targets), 0.3, 1)
    means = {
        "spliced": scale * np.exp(_delayed(course)[step] + lasting * own),
        "unspliced": 0.4 * scale * np.exp(course[step] + own),
    }
    layers = {
        name: sparse.csr_matrix(rng.poisson(mean), dtype=np.float32) for name, mean in means.items()
    }
    var = pd.DataFrame(index=[f"Gene{number}" for number in range(genes)])
    var["factor"] = np.arange(genes) < factors
    var["regulator"] = np.arange(genes) < regulators
    var["regulated_by"] = ""
    var.loc[var.index[targets], "regulated_by"] = var.index[source]
    obs = pd.DataFrame({"true_time": step / _STEPS}, [f"cell{number}" for number in range(cells)])
    return AnnData(layers["spliced"].copy(), obs=obs, var=var, layers=layers)


def _delayed(course: np.ndarray) -> np.ndarray:
    return course[0] + lfilter([1 / _DELAY], [1, 1 / _DELAY - 1], course - course[0], axis=0)
