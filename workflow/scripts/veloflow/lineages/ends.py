"""Where the flow starts and where it ends."""

from dataclasses import dataclass

import numpy as np
from anndata import AnnData
from scipy.sparse.csgraph import connected_components, dijkstra, laplacian

from veloflow.lineages.loops import Loop, find_loops
from veloflow.lineages.states import Field, States, draw_states, velocity_field

# A branch counts from this share of the longest trajectory, and never below the noise.
_SMALLEST_BRANCH = 0.1
# A step within 60 degrees of the flow is free.
_FREE_COSINE = 0.5
# Progenitors vary in ways that lead nowhere, so a further root needs more evidence than an end.
_ROOT_MARGIN = 4.0
# A detour under this share of the smallest branch is none.
_ON_THE_WAY = 0.1
_TRIES = 15
# From this distance on, two draws' tips are simply different ones.
_FAR = 2.0
_TIP_CELLS = 30


@dataclass
class Skeleton:
    """Roots and ends as states. `height` grows along the flow, and is level within a loop."""

    states: States
    height: np.ndarray
    roots: list[int]
    ends: list[int]
    loops: list[Loop]
    on_loop: np.ndarray


def find_ends(adata: AnnData, seed: int = 0) -> list[np.ndarray]:
    """The positions of the cells at each tip where the flow ends. Loops have none."""
    skeleton = typical_skeleton(velocity_field(adata), seed)
    states = skeleton.states
    tips = [end for end in skeleton.ends if not skeleton.on_loop[end]]
    owner = states.distance[:, tips].argmin(1)[states.of_cell] if tips else None
    found = []
    for number, tip in enumerate(tips):
        cells = np.flatnonzero(owner == number)
        nearest = np.argsort(states.distance[tip, states.of_cell[cells]], kind="stable")
        found.append(cells[nearest[: max(_TIP_CELLS, (states.of_cell == tip).sum())]])
    return found


def typical_skeleton(field: Field, seed: int) -> Skeleton:
    """Weak tips come and go with the states drawn, so take the most typical of several draws."""
    skeletons = [_skeleton(states) for states in draw_states(field, _TRIES, seed)]
    strange = np.array([[_strangeness(one, other) for other in skeletons] for one in skeletons])
    return skeletons[(strange + strange.T).sum(1).argmin()]


def _strangeness(one: Skeleton, other: Skeleton) -> float:
    """How far the other's tips lie from this one's, and by how many loops they differ."""
    cells = [np.argmax(other.states.of_cell == tip) for tip in other.roots + other.ends]
    apart = one.states.distance[one.states.of_cell[cells]][:, one.roots + one.ends]
    return apart.min(1, initial=_FAR).sum() + _FAR * abs(len(one.loops) - len(other.loops))


def _skeleton(states: States) -> Skeleton:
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
    # Among more states, the farthest stray lies farther out.
    noise = max(0.5, len(height) ** 0.5 / 15)
    scale = max(noise, _SMALLEST_BRANCH * max(np.ptp(height[some]) for some in parts))
    roots, ends = [], []
    for some in parts:
        if np.ptp(height[some]) > max(1, scale):
            within = np.ix_(some, some)
            first, last = _tips(height[some], length[within], states.distance[within], scale)
            roots += list(some[first])
            ends += list(some[last])
    return Skeleton(states, height, roots, ends, loops, on_loop)


def _tips(
    height: np.ndarray, length: np.ndarray, distance: np.ndarray, scale: float
) -> tuple[list[int], list[int]]:
    """The roots and the ends of one connected part.

    The lowest and the highest state are the first of each. A further tip shows in two ways: it is a
    detour from every trip between known tips, and it takes toil across or against the flow to get
    from it to a known one. Fates side by side on one front show so too, though they are no peaks.
    """
    trip = dijkstra(length)
    uphill = length - (height - height[:, None]) / _FREE_COSINE
    toil = dijkstra(np.where(length > 0, uphill.clip(1e-6), 0))
    roots, ends = [int(height.argmin())], [int(height.argmax())]

    def detours(starts: list[int], stops: list[int]) -> np.ndarray:
        via = trip[:, starts, None] + trip[:, None, stops] - trip[np.ix_(starts, stops)]
        return via.min((1, 2)) / 2

    for tips, lead in (roots, height.max() - height), (ends, height - height.min()):
        while True:
            detour = detours(roots, ends)
            if tips is roots:
                evidence = np.minimum(detour, toil[roots].min(0) / _ROOT_MARGIN)
            else:
                evidence = detour + np.minimum(detour, toil[:, ends].min(1) / 2)
            candidates = (evidence > scale) & (lead > 2 * scale)
            if not candidates.any():
                break
            # Straight distances place a tip more steadily than trips, which zigzag.
            aside = distance[:, detour < _ON_THE_WAY * scale].min(1)
            tips.append(int(np.where(candidates, aside, -1).argmax()))
    for end in sorted(ends[1:], key=height.item):
        others = [other for other in ends if other != end]
        beside_another = distance[end, others].min() < scale
        if beside_another or detours(roots, others)[end] < _ON_THE_WAY * scale:
            ends = others
    return roots, ends
