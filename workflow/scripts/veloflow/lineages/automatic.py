"""The default method: one trajectory from each root to each end that it feeds, and each loop."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from veloflow.lineages.curves import closed_progress, open_progress
from veloflow.lineages.ends import typical_skeleton
from veloflow.lineages.states import Field, States
from veloflow.lineages.tracing import Route, Tracing

# A step along the flow is e^(2 x this) times as likely as one against it.
_PERSISTENCE = 3.0
# A state is on the way to an end whose odds are at least this share of its best end's.
_SHARED = 0.3
# Neighbours mix for a while after a fork, so there a state must nearly match those abreast of it.
_SHARED_AT_FORK = 0.85
_FORK_RADIUS = 1.0
_ABREAST = 0.2
# What a step across the flow adds to the first estimate of pseudotime, per unit of length.
_SIDEWAYS = 0.1


def trace(field: Field, seed: int) -> Tracing:
    skeleton = typical_skeleton(field, seed)
    states = skeleton.states
    to_end = _affinity(states, skeleton.height, skeleton.roots, skeleton.ends)
    from_root = _affinity(states, -skeleton.height, skeleton.ends, skeleton.roots)
    # Unlike the height, this cannot fold back where arrows near a tip point the wrong way.
    stride = abs(skeleton.height - skeleton.height[:, None]) * (states.contact > 0)
    travelled = dijkstra(stride + _SIDEWAYS * states.length)
    routes, fits = [], []
    for leaving, root in zip(from_root.T, skeleton.roots, strict=True):
        for reaching, end in zip(to_end.T, skeleton.ends, strict=True):
            fit = np.minimum(leaving, reaching) * ~skeleton.on_loop
            if max(reaching[root], leaving[end]) == 0 or np.count_nonzero(fit) < 2:
                continue
            cells = np.flatnonzero(fit[states.of_cell])
            rough = travelled[root, states.of_cell[cells]]
            routes.append(Route(cells, open_progress(field.points[cells], rough)))
            fits.append(fit)
    for loop in skeleton.loops:
        phase = np.full(len(states.contact), -1.0)
        phase[loop.states] = loop.phase
        cells = np.flatnonzero(phase[states.of_cell] >= 0)
        progress = closed_progress(field.points[cells], phase[states.of_cell[cells]])
        routes.append(Route(cells, progress, closed=True))
        fits.append(phase >= 0)
    group = np.argmax([np.zeros(len(states.contact)), *fits], axis=0) - 1
    unlinked = np.full(len(field.points), -1)
    return Tracing(routes, unlinked, states.of_cell, group[states.of_cell])


def _affinity(
    states: States, height: np.ndarray, starts: list[int], goals: list[int]
) -> np.ndarray:
    """States x goals: the chance that a walk up the height stops at each goal.

    It is given relative to the chance at the starts, so that a rare fate keeps the whole trunk,
    and then relative to the state's best goal. It is 0 where the state is not on the way.
    """
    if not goals:
        return np.empty((len(height), 0))
    slope = ((height - height[:, None]) / states.distance.clip(1e-30)).clip(-1, 1)
    steps = states.contact * np.exp(_PERSISTENCE * slope)
    # The slight loss keeps the system solvable in parts that hold no goal.
    steps /= steps.sum(1, keepdims=True).clip(1e-30) * (1 + 1e-9)
    steps[goals] = 0
    identity = np.eye(len(height))
    chance = np.linalg.solve(identity - steps, identity[:, goals])
    odds = chance / chance[starts].max(0).clip(1e-30)
    odds /= odds.max(1, keepdims=True).clip(1e-30)
    near = states.distance < _FORK_RADIUS
    abreast = near & (abs(height - height[:, None]) < _ABREAST)
    best_abreast = (abreast[..., None] * odds).max(1)
    outdone = (near @ (odds < _SHARED)) & (odds < _SHARED_AT_FORK * best_abreast)
    return np.where((odds < _SHARED) | outdone, 0, odds)
