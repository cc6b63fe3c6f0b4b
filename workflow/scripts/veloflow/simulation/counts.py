"""Counts drawn from the splicing equations, along the stages of a topology."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse, special

from veloflow.simulation.topologies import TOPOLOGIES, Designer, Stage

STEPS = 100
STAGE_HOURS = 8.0
BLOCK = 2000


@dataclass
class Course:
    """Stages x steps x genes, and how many stages come before each."""

    unspliced: np.ndarray
    spliced: np.ndarray
    velocity: np.ndarray
    depth: np.ndarray


def _integrate(stages: list[Stage], rng: np.random.Generator, genes: int) -> Course:
    beta, base_gamma = rng.lognormal(0, 0.35, genes), rng.lognormal(-1.2, 0.35, genes)
    base_alpha = base_gamma * rng.lognormal(-0.4, 1.1, genes)
    moments = rng.uniform(0.05, 0.8, (len(stages), genes))
    values = np.zeros((3, len(stages), STEPS, genes), np.float32)
    depth = np.zeros(len(stages))
    index = {stage.name: n for n, stage in enumerate(stages)}
    ends: dict[str, np.ndarray] = {}
    step = STAGE_HOURS / STEPS
    # A loop's first stage follows its last, so it settles only after some laps.
    for n, stage in list(enumerate(stages)) * 3:
        progress = special.expit((np.linspace(0, 1, STEPS)[:, None] - moments[n]) / 0.08)
        progress = (progress - progress[0]) / (progress[-1] - progress[0])
        start, end = stage.start, stage.end
        alpha = base_alpha * (start.transcription * (1 - progress) + end.transcription * progress)
        gamma = base_gamma * (start.decay * (1 - progress) + end.decay * progress)
        arrivals = [ends[name] for name in stage.after if name in ends]
        u, s = np.mean(arrivals, axis=0) if arrivals else (alpha[0] / beta, alpha[0] / gamma[0])
        for t in range(STEPS):
            velocity = beta * u - gamma[t] * s
            values[:, n, t] = u, s, velocity
            u, s = u + step * (alpha[t] - beta * u), s + step * velocity
        ends[stage.name] = np.array([u, s])
        depth[n] = max((depth[index[a]] + 1 for a in stage.after if index[a] < n), default=0)
    return Course(values[0], values[1], values[2], depth)


def _marked_lineage(stages: list[Stage], course: Course) -> np.ndarray:
    """The lineage whose cells alone express a gene highly."""
    lineages = np.array([stage.lineage for stage in stages])
    level = pd.DataFrame(course.spliced.mean(axis=1)).groupby(lineages).max()
    ranked = np.sort(np.vstack([level, np.zeros(level.shape[1])]), axis=0)
    best = level.idxmax().to_numpy()
    return np.where((ranked[-1] > 3 * ranked[-2]) & (best != "trunk"), best, "")


def simulate(
    topology: str = "tree",
    *,
    cells: int = 1000,
    genes: int = 600,
    lineages: int = 2,
    depth: float = 1.0,
    batches: int = 1,
    true_velocity: bool = True,
    seed: int = 0,
) -> AnnData:
    """Raw counts in the layers `spliced` and `unspliced`, with what is true of them.

    `topology` is a key of `TOPOLOGIES`, and `depth` multiplies every expected count. Each batch
    captures each gene differently. The truth is in `obs.cell_type`, `obs.true_time`,
    `obs.true_lineage`, `var.true_lineage`, `uns.transitions` and the layer `true_velocity`.
    """
    rng = np.random.default_rng(seed)
    stages = TOPOLOGIES[topology](Designer(rng, genes), lineages)
    course = _integrate(stages, rng, genes)
    intron_capture = rng.lognormal(0, 0.5, genes)
    batch_capture = rng.lognormal(0, 0.2 * (batches > 1), (2, batches, genes))
    stage, step, batch = (rng.integers(n, size=cells) for n in (len(stages), STEPS, batches))
    size = depth * rng.lognormal(0, 0.3, cells)

    spliced, unspliced = [], []
    for rows in np.array_split(np.arange(cells), -(-cells // BLOCK)):
        capture = size[rows, None] * batch_capture[0, batch[rows]]
        capture *= rng.gamma(10, 0.1, capture.shape)
        s = course.spliced[stage[rows], step[rows]] * capture
        u = course.unspliced[stage[rows], step[rows]] * capture
        u *= intron_capture * np.sqrt(batch_capture[1, batch[rows]])
        spliced.append(sparse.csr_matrix(rng.poisson(s).astype(np.float32)))
        unspliced.append(sparse.csr_matrix(rng.poisson(u).astype(np.float32)))

    layers = {"spliced": sparse.vstack(spliced), "unspliced": sparse.vstack(unspliced)}
    if true_velocity:
        layers["true_velocity"] = course.velocity[stage, step]
    obs = pd.DataFrame(
        {
            "cell_type": pd.Categorical(np.array([s.name for s in stages])[stage]),
            "true_lineage": pd.Categorical(np.array([s.lineage for s in stages])[stage]),
            "true_time": (course.depth[stage] + step / STEPS) / (course.depth.max() + 1),
        },
        index=[f"cell{n}" for n in range(cells)],
    )
    if batches > 1:
        obs["sample"] = pd.Categorical([f"batch{n + 1}" for n in batch])
    var = pd.DataFrame(
        {"true_lineage": _marked_lineage(stages, course)}, index=[f"Gene{n}" for n in range(genes)]
    )
    transitions = np.array([(a, s.name) for s in stages for a in s.after], object).reshape(-1, 2)
    return AnnData(obs=obs, var=var, layers=layers, uns={"transitions": transitions})
