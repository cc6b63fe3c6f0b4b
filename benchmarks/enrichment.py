"""How often random gene lists give a pathway, and the time of enrichment against GSEApy's.

It uses the mouse gene sets in the folder that VELOFLOW_TEST_DATA names.
"""

import argparse
import os
import time
from pathlib import Path

import gseapy
import numpy as np
import pandas as pd
from anndata import AnnData

import veloflow
from measuring import fresh_seed
from veloflow.pathways.gmt import read_gmt
from veloflow.pathways.library import load_library
from veloflow.pathways.significance import TESTS, Question

LINEAGES, TOP_GENES, BACKGROUND = 4, 100, 12_000


def false_alarms(paths: list[Path], genes: np.ndarray, runs: int, rng: np.random.Generator) -> None:
    library = load_library(paths, pd.DataFrame(index=genes))[0].cut(pd.Index(genes), 5, 2000)
    print(f"Share of {runs} runs on random lists that report any of {len(library.sets):,} sets:")
    for lineages in (1, LINEAGES):
        alarms = {"calibrated": np.zeros(runs, bool), "ordered": np.zeros(runs, bool)}
        for run in np.arange(runs).repeat(lineages):
            members = library.members[:, rng.permutation(len(genes))]
            question = Question(members, np.zeros(len(genes)), TOP_GENES, lineages)
            for test, raised in alarms.items():
                raised[run] |= TESTS[test](question).adjusted.min() <= question.alpha
        for test, raised in alarms.items():
            print(f"  {test}, {lineages} list(s) a run: {raised.mean():.1%}")


def speed(paths: list[Path], genes: np.ndarray, rng: np.random.Generator) -> None:
    lists = [rng.permutation(genes) for _ in range(LINEAGES)]
    ranks = {"rank": np.arange(1, len(genes) + 1), "correlation": np.linspace(1, -1, len(genes))}
    drivers = pd.concat(
        pd.DataFrame(ranks).assign(gene=ranked, lineage=str(number), trust="high")
        for number, ranked in enumerate(lists)
    )
    enrichment = veloflow.enrichment
    start = time.perf_counter()
    enrichment(AnnData(var=pd.DataFrame(index=genes)), gene_sets=paths, drivers=drivers)
    ours, start = time.perf_counter() - start, time.perf_counter()
    sets = {s.term: list(s.genes) for path in paths for s in read_gmt(path)}
    for ranked in lists:
        gseapy.enrich(list(ranked[:TOP_GENES]), sets, background=list(genes), no_plot=True)
    theirs = time.perf_counter() - start
    print(
        f"{LINEAGES} lists, from the files: GSEApy's over-representation {theirs:.1f} s, "
        f"veloflow's calibrated test {ours:.2f} s, ratio {theirs / ours:.1f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--seed", type=int, help="fresh if left out")
    options = parser.parse_args()
    seed = fresh_seed(options.seed)
    if "VELOFLOW_TEST_DATA" not in os.environ:
        parser.error("VELOFLOW_TEST_DATA must name the folder of reference data")
    files = sorted(Path(os.environ["VELOFLOW_TEST_DATA"], "gene_sets").glob("mouse_*.gmt.gz"))
    generator = np.random.default_rng(seed)
    annotated = sorted({gene for file in files for s in read_gmt(file) for gene in s.genes})
    background = generator.choice(annotated, BACKGROUND, replace=False)
    false_alarms(files, background, options.runs, generator)
    speed(files, background, generator)
