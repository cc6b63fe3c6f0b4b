"""The choice of tests. Each takes the rankings of all lineages and tests every set in each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from veloflow.pathways.ordered import calibrate, holm, smallest_tail


@dataclass(frozen=True)
class Question:
    members: sparse.csr_array  # sets x background genes
    rankings: Sequence[pd.Series]  # per lineage: correlation by gene position, highest first
    tops: Sequence[np.ndarray]  # per lineage: positions of the top drivers, best first
    alpha: float
    seed: int
    threads: int

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.members.indptr)


@dataclass(frozen=True)
class Answer:
    """Lineages x sets. A set's evidence is its members among the first `prefix` genes."""

    p_value: np.ndarray
    adjusted: np.ndarray
    prefix: np.ndarray


def ordered(question: Question) -> Answer:
    members, sizes = question.members, question.sizes
    tests = [smallest_tail(members[:, t].toarray(), sizes, members.shape[1]) for t in question.tops]
    smallest, prefix = map(np.stack, zip(*tests, strict=True))
    return Answer(smallest, np.stack([holm(row) for row in smallest]), prefix)


def calibrated(question: Question) -> Answer:
    raw = ordered(question)
    exact = np.ones_like(raw.p_value)
    # Calibration only raises a p-value, so a set that fails without it needs none.
    hopeful = holm(raw.p_value) <= question.alpha
    for row, (sets, top) in enumerate(zip(hopeful, question.tops, strict=True)):
        exact[row, sets] = calibrate(
            raw.p_value[row, sets], question.sizes[sets], len(top), question.members.shape[1]
        )
    return Answer(exact, holm(exact), raw.prefix)


def _labels(positions: np.ndarray) -> list[str]:
    """Names for GSEApy, which would change the case of real ones."""
    return [f"G{position}" for position in positions]


def _labelled_sets(members: sparse.csr_array) -> dict[str, list[str]]:
    rows = np.split(members.indices, members.indptr[1:-1])
    return {str(number): _labels(row) for number, row in enumerate(rows)}


def _blank(question: Question) -> Answer:
    shape = len(question.tops), question.members.shape[0]
    return Answer(np.ones(shape), np.ones(shape), np.zeros(shape, int))


def over_representation(question: Question) -> Answer:
    import gseapy

    sets, answer = _labelled_sets(question.members), _blank(question)
    background = _labels(np.arange(question.members.shape[1]))
    for row, top in enumerate(question.tops):
        if question.members[:, top].nnz:
            found = gseapy.enrich(_labels(top), sets, background=background, no_plot=True).res2d
            at = row, found["Term"].astype(int).to_numpy()
            answer.p_value[at], answer.adjusted[at] = found["P-value"], found["Adjusted P-value"]
            answer.prefix[at] = len(top)
    return answer


def gsea(question: Question) -> Answer:
    import gseapy

    sets, answer = _labelled_sets(question.members), _blank(question)
    for row, ranking in enumerate(question.rankings):
        found = gseapy.prerank(
            ranking.set_axis(_labels(ranking.index)),
            sets,
            min_size=1,
            max_size=len(ranking),
            seed=question.seed,
            threads=question.threads,
            no_plot=True,
        ).res2d
        found = found[found["ES"] > 0]
        at = row, found["Term"].astype(int).to_numpy()
        answer.p_value[at], answer.adjusted[at] = found["NOM p-val"], found["FDR q-val"]
        rank = {label: n for n, label in enumerate(_labels(ranking.index), 1)}
        leading = found["Lead_genes"].str.split(";")
        answer.prefix[at] = [max(rank.get(label, 0) for label in labels) for labels in leading]
    return answer


TESTS: dict[str, Callable[[Question], Answer]] = {
    test.__name__: test for test in (calibrated, ordered, over_representation, gsea)
}
