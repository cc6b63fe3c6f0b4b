"""The chance that a random walk ends in each terminal state."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import gmres

_ACCURACY = 1e-4


class IllConditionedError(ArithmeticError):
    """Walks linger so long away from the terminal states that the solution cannot be trusted."""


def absorption(transitions: sparse.csr_matrix, states: Sequence[np.ndarray]) -> np.ndarray:
    """Cells x states. A row sums to 1, or is NaN where no terminal state can be reached."""
    chances = np.zeros((transitions.shape[0], len(states)))
    for column, cells in enumerate(states):
        chances[cells, column] = 1
    terminal = np.concatenate(states)
    steps = dijkstra(transitions.T, indices=terminal, unweighted=True, min_only=True)
    # In this order neighbours lie close in memory, which makes each product faster.
    moving = np.argsort(steps, kind="stable")[len(terminal) : np.isfinite(steps).sum()]
    if len(states) == 1:
        chances[moving] = 1
    elif len(moving):
        leaving = transitions[moving]
        system = sparse.identity(len(moving), format="csr") - leaving[:, moving]
        chances[moving] = _solve(system, leaving @ chances)
    chances[np.isinf(steps)] = np.nan
    return chances


def _solve(system: sparse.csr_matrix, absorbed: np.ndarray) -> np.ndarray:
    solved = np.column_stack(
        [gmres(system, step, rtol=1e-9, restart=100, maxiter=10)[0] for step in absorbed.T]
    )
    # Each state is solved alone, so the sums are an independent check. NaN fails it too.
    if not (solved.min() > -_ACCURACY and np.abs(solved.sum(axis=1) - 1).max() < _ACCURACY):
        raise IllConditionedError
    solved = solved.clip(min=0)
    return np.asarray(solved / solved.sum(axis=1, keepdims=True))
