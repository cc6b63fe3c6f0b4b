"""The ordered test: the smallest hypergeometric tail over all prefixes of a ranked list.

A random list is a walk that draws genes without replacement, so both the tails and the chance of
ever reaching so small a tail follow from one recursion over the draws.
"""

from collections.abc import Iterator

import numpy as np


def _draw(chances: np.ndarray, sizes: np.ndarray, drawn: int, background: int) -> np.ndarray:
    """The chances of each number of hits (sets x hits) after one more gene is drawn."""
    left = (sizes[:, None] - np.arange(drawn + 1)).clip(0, background - drawn)
    hit = left / (background - drawn)
    after = np.zeros((len(sizes), drawn + 2))
    after[:, :-1] = chances * (1 - hit)
    after[:, 1:] += chances * hit
    return after


def _tails(sizes: np.ndarray, length: int, background: int) -> Iterator[np.ndarray]:
    """For each prefix, the chances of at least each number of hits: sizes x hits."""
    chances = np.ones((len(sizes), 1))
    for drawn in range(length):
        chances = _draw(chances, sizes, drawn, background)
        yield np.cumsum(chances[:, ::-1], axis=1)[:, ::-1]


def smallest_tail(
    hits: np.ndarray, sizes: np.ndarray, background: int
) -> tuple[np.ndarray, np.ndarray]:
    """ActivePathways' p-value for each set, and the length of the prefix that gives it.

    `hits` is sets x ranks: whether the gene at that rank is in the set.
    """
    distinct, row = np.unique(sizes, return_inverse=True)
    smallest, prefix = np.ones(len(sizes)), np.zeros(len(sizes), int)
    count = np.zeros(len(sizes), int)
    for rank, tails in enumerate(_tails(distinct, hits.shape[1], background)):
        # A tail can only fall at a hit.
        sets = np.flatnonzero(hits[:, rank])
        count[sets] += 1
        tail = tails[row[sets], count[sets]]
        lower = tail < smallest[sets]
        smallest[sets[lower]], prefix[sets[lower]] = tail[lower], rank + 1
    return smallest, prefix


def calibrate(smallest: np.ndarray, sizes: np.ndarray, length: int, background: int) -> np.ndarray:
    """The exact chance that a random list of `length` genes has a tail as small, in any prefix."""
    distinct, row = np.unique(sizes, return_inverse=True)
    walking, stopped = np.ones((len(sizes), 1)), np.zeros(len(sizes))
    for drawn, tails in enumerate(_tails(distinct, length, background)):
        walking = _draw(walking, sizes, drawn, background)
        reached = tails[row] <= smallest[:, None] * (1 + 1e-12)
        stopped += walking.sum(axis=1, where=reached)
        walking[reached] = 0
    return stopped.clip(max=1)


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
