"""The default trajectories and published VeTra against the truth, and memory at 100,000 cells.

VeTra is given the true number. The public cases are included where VELOFLOW_TEST_DATA names their
folder.
"""

import argparse
import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import anndata
import pandas as pd
from anndata import AnnData

import veloflow
from measuring import fresh_seed
from veloflow.h5ad import write_h5ad
from veloflow.simulation import simulate
from veloflow.simulation.lineage_truth import score_trajectories, true_lineages

WORK = Path(__file__).parent / ".work" / "trajectories"
PUBLIC = ["velosim_tree_a", "velosim_tree_b", "sim_tree", "sim_cycle"]
SHAPES = [*(("tree", lineages) for lineages in range(2, 6)), ("converging", 2), ("unconnected", 2)]
JOB = """
import re, sys, time
from pathlib import Path
start = time.perf_counter()
import veloflow
from veloflow.h5ad import read_h5ad
adata = read_h5ad(sys.argv[1])
table = veloflow.trajectories(adata, method=sys.argv[2])
seconds = time.perf_counter() - start
peak = int(re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1])
from veloflow.simulation.lineage_truth import score_trajectories
scores = ", ".join(f"{key} {value:.3g}" for key, value in score_trajectories(adata, table).items())
print(f"{sys.argv[2]}: {seconds:.1f} s, {peak / 2**20:.2f} GB; {scores}")
"""


def add_velocity(adata: AnnData) -> None:
    veloflow.preprocess(adata, cell_type="cell_type")
    veloflow.velocity(adata)


def cases(seed: int) -> Iterator[tuple[str, AnnData]]:
    if folder := os.environ.get("VELOFLOW_TEST_DATA"):
        for name in PUBLIC:
            yield name, anndata.read_h5ad(Path(folder) / "cases" / f"{name}.h5ad")
    for shape, lineages in SHAPES:
        yield f"{shape} {lineages}", simulate(shape, cells=2000, lineages=lineages, seed=seed)


def accuracy(seed: int) -> pd.DataFrame:
    rows = {}
    for name, adata in cases(seed):
        add_velocity(adata)
        count = len(true_lineages(adata))
        tables = {
            "default": veloflow.trajectories(adata),
            "VeTra": veloflow.trajectories(adata, method="published", count=count),
        }
        rows[name] = {
            (method, score): value
            for method, table in tables.items()
            for score, value in score_trajectories(adata, table).items()
        }
    return pd.DataFrame(rows).T.drop(columns=[("VeTra", "true"), ("VeTra", "found")])


def memory(cells: int, seed: int) -> None:
    """Few genes suffice: the job reads no layer."""
    adata = simulate(cells=cells, genes=300, lineages=3, depth=2, true_velocity=False, seed=seed)
    add_velocity(adata)
    write_h5ad(adata, path := WORK / "velocity.h5ad")
    print(f"{cells:,} cells, in a fresh process, with imports and reading:", flush=True)
    for method in "automatic", "published":
        subprocess.run([sys.executable, "-c", JOB, path, method], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=100_000, help="for the memory")
    parser.add_argument("--seed", type=int, help="fresh if left out")
    options = parser.parse_args()
    seed = fresh_seed(options.seed)
    logging.disable(logging.WARNING)
    print(accuracy(seed).to_string(float_format="{:.3g}".format))
    memory(options.cells, seed)
