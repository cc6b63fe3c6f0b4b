"""Closed paths that the flow goes all the way round."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from veloflow.lineages.states import States

# Of a loop's length, the share that must go with the flow, and the share that is its thickness.
_ALIGNMENT = 0.4
_THICKNESS = 0.06
# A loop that is shorter, or a smaller share of the data's extent, is an eddy.
_SHORTEST = 3.0
_SMALLEST_SHARE = 0.25


@dataclass
class Loop:
    """The states on and beside a closed path, and how far round each lies, from 0 to 1."""

    states: np.ndarray
    phase: np.ndarray


def _way_back(predecessors: np.ndarray, state: int) -> list[int]:
    """The states from `state` to the start of the search that gave `predecessors`."""
    way = [state]
    while predecessors[way[-1]] >= 0:
        way.append(predecessors[way[-1]])
    return way


def find_loops(states: States) -> list[Loop]:
    """The loops, the strongest first. Loops share no state."""
    loops: list[Loop] = []
    free = np.ones(len(states.contact), bool)
    while ring := _strongest_ring(states, states.length * np.outer(free, free)):
        steps = states.distance[ring, np.roll(ring, -1)]
        away = states.distance[:, ring]
        radius = max(0.5, _THICKNESS * steps.sum())
        beside = np.flatnonzero(free & (away.min(1) < radius))
        phase = (np.cumsum(steps) - steps) / steps.sum()
        loops.append(Loop(beside, phase[away[beside].argmin(1)]))
        free[beside] = False
    return loops


def _strongest_ring(states: States, length: np.ndarray) -> list[int]:
    """Each contact outside a tree of shortest paths closes one ring. Take that with most rise."""
    starts = np.unique(connected_components(length > 0)[1], return_index=True)[1]
    extent = dijkstra(length, indices=starts, min_only=True).max()
    # Squared lengths keep the tree off long short cuts, which would halve a loop.
    depth, parent, _ = dijkstra(length**2, indices=starts, min_only=True, return_predecessors=True)
    height = np.zeros(len(length))
    for state in np.argsort(depth)[len(starts) :]:
        height[state] = height[parent[state]] + states.rise[parent[state], state]
    circulation = (height[:, None] + states.rise - height) * (length > 0)
    enough = max(_ALIGNMENT * _SHORTEST, _SMALLEST_SHARE * extent)
    sources, targets = np.nonzero(circulation > enough)
    for pair in np.argsort(-circulation[sources, targets]):
        back, on = _way_back(parent, sources[pair]), _way_back(parent, targets[pair])
        shared = len(set(back) & set(on))
        ring = back[: len(back) - shared + 1][::-1] + on[: len(on) - shared]
        around = length[ring, np.roll(ring, -1)].sum()
        aligned = circulation[sources[pair], targets[pair]] > _ALIGNMENT * around
        if aligned and around > _SHORTEST:
            return ring
    return []
