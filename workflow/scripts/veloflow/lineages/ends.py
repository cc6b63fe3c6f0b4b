"""Where the flow starts and where it ends."""

from dataclasses import dataclass

import numpy as np
from anndata import AnnData
from scipy.sparse.csgraph import connected_components, dijkstra, laplacian

from veloflow.lineages.loops import Loop, find_loops, way_back
from veloflow.lineages.states import States, find_states, velocity_field

# A branch counts from this share of the longest trajectory, and never below the noise.
_SMALLEST_BRANCH = 0.1
# A step within 60 degrees of the flow is free.
_FREE_COSINE = 0.5
# Progenitors vary in ways that lead nowhere, so a further root needs more evidence than an end.
_ROOT_MARGIN = 4.0
_TIP_CELLS = 30


@dataclass
class Skeleton:
    """Roots and ends as states. `height` grows along the flow, and is level within a loop."""

    height: np.ndarray
    roots: list[int]
    ends: list[int]
    loops: list[Loop]
    on_loop: np.ndarray


def find_ends(adata: AnnData, seed: int = 0) -> list[np.ndarray]:
    """The positions of the cells at each tip where the flow ends. Loops have none."""
    field = velocity_field(adata)
    states = find_states(field, seed)
    skeleton = find_skeleton(states)
    tips = [end for end in skeleton.ends if not skeleton.on_loop[end]]
    owner = states.distance[:, tips].argmin(1)[states.of_cell] if tips else None
    found = []
    for number, tip in enumerate(tips):
        cells = np.flatnonzero(owner == number)
        nearest = np.argsort(states.distance[tip, states.of_cell[cells]], kind="stable")
        found.append(cells[nearest[: max(_TIP_CELLS, (states.of_cell == tip).sum())]])
    return found


def find_skeleton(states: States) -> Skeleton:
    loops = find_loops(states)
    on_loop = np.zeros(len(states.contact), bool)
    contact, rise, length = states.contact.copy(), states.rise.copy(), states.length
    for loop in loops:
        on_loop[loop.states] = True
        within = np.ix_(loop.states, loop.states)
        rise[within], length[within], contact[within] = 0, 1e-6, contact.max()
    height = np.linalg.lstsq(laplacian(contact), (contact * rise).sum(0))[0]

    count, part = connected_components(contact > 0)
    parts = [np.flatnonzero(part == number) for number in range(count)]
    scale = max(1, _SMALLEST_BRANCH * max(np.ptp(height[some]) for some in parts))
    roots, ends = [], []
    for some in parts:
        if np.ptp(height[some]) > scale:
            within = np.ix_(some, some)
            first, last = _tips(height[some], length[within], states.distance[within], scale)
            roots += list(some[first])
            ends += list(some[last])
    return Skeleton(height, roots, ends, loops, on_loop)


def _tips(
    height: np.ndarray, length: np.ndarray, distance: np.ndarray, scale: float
) -> tuple[list[int], list[int]]:
    """The roots and the ends of one connected part.

    The lowest and the highest state are the first of each. A further end is a state that lies
    well downstream, away from the paths so far, and has no way with the flow to a known end.
    That finds fates side by side on one front too, which are no peaks of the height.
    """
    roots, ends = [int(height.argmin())], [int(height.argmax())]
    predecessors = dijkstra(length, return_predecessors=True)[1]
    paths = way_back(predecessors[roots[0]], ends[0])
    for tips, origin, level, margin in (
        (ends, roots[0], height, 1),
        (roots, ends[0], -height, _ROOT_MARGIN),
    ):
        toil = length - (level - level[:, None]) / _FREE_COSINE
        escape = dijkstra(np.where(length > 0, toil.clip(1e-6), 0))
        downstream = level - level[origin] > 2 * scale
        while True:
            apart = distance[:, paths].min(1) > scale / 2
            stranded = escape[:, tips].min(1) * (downstream & apart)
            if stranded.max() < margin * scale:
                break
            tips.append(int(stranded.argmax()))
            paths += way_back(predecessors[origin], tips[-1])
    return roots, ends
