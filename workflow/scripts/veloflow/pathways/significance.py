"""The choice of tests. Each tests every set against one lineage's ranking."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from veloflow.pathways.ordered import calibrate, holm, smallest_tail


@dataclass(frozen=True)
class Question:
    members: sparse.csr_array  # sets x genes, the genes in the order of their ranks
    correlations: np.ndarray
    top: int  # how many of the first genes count as drivers
    lineages: int = 1  # how many such questions the run asks
    alpha: float = 0.05
    seed: int = 0
    threads: int = 1


class Answer(NamedTuple):
    """For each set. Its evidence is its members among the first `prefix` genes."""

    p_value: np.ndarray
    adjusted: np.ndarray
    prefix: np.ndarray


def ordered(question: Question) -> Answer:
    members = question.members
    hits = members[:, : question.top].toarray()
    smallest, prefix = smallest_tail(hits, np.diff(members.indptr), members.shape[1])
    return Answer(smallest, holm(smallest), prefix)


def calibrated(question: Question) -> Answer:
    members, raw = question.members, ordered(question)
    # Calibration only raises a p-value, so a set that fails without it needs none.
    hopeful = raw.adjusted * question.lineages <= question.alpha
    exact = np.ones_like(raw.p_value)
    exact[hopeful] = calibrate(
        raw.p_value[hopeful], np.diff(members.indptr)[hopeful], question.top, members.shape[1]
    )
    return Answer(exact, (holm(exact) * question.lineages).clip(max=1), raw.prefix)


def _for_gseapy(members: sparse.csr_array) -> tuple[list[str], dict[str, list[str]]]:
    """Genes named by rank and sets by number, since GSEApy may change the case of real names."""
    genes = np.array([f"G{rank}" for rank in range(1, members.shape[1] + 1)], object)
    rows = np.split(genes[members.indices], members.indptr[1:-1])
    return list(genes), {str(number): list(row) for number, row in enumerate(rows)}


def _from_gseapy(found: pd.DataFrame, columns: list[str], sets: int) -> Answer:
    found = found[columns].set_axis(found["Term"].astype(int)).astype(float)
    p_value, adjusted, prefix = found.reindex(range(sets), fill_value=1.0).to_numpy().T
    return Answer(p_value, adjusted, prefix.astype(int))


def over_representation(question: Question) -> Answer:
    import gseapy

    genes, sets = _for_gseapy(question.members)
    columns = ["P-value", "Adjusted P-value", "prefix"]
    found = pd.DataFrame(columns=["Term", *columns])
    if question.members[:, : question.top].nnz:
        found = gseapy.enrich(genes[: question.top], sets, background=genes, no_plot=True).res2d
    return _from_gseapy(found.assign(prefix=question.top), columns, len(sets))


def gsea(question: Question) -> Answer:
    import gseapy

    genes, sets = _for_gseapy(question.members)
    found = gseapy.prerank(
        pd.Series(question.correlations, genes),
        sets,
        min_size=1,
        max_size=len(genes),
        seed=question.seed,
        threads=question.threads,
        no_plot=True,
    ).res2d
    found = found[found["ES"] > 0]
    last = [max(map(int, leading.replace("G", "").split(";"))) for leading in found["Lead_genes"]]
    return _from_gseapy(found.assign(prefix=last), ["NOM p-val", "FDR q-val", "prefix"], len(sets))


TESTS: dict[str, Callable[[Question], Answer]] = {
    test.__name__: test for test in (calibrated, ordered, over_representation, gsea)
}
