"""The workflow from counts at several sizes: each rule's time and peak memory, and the accuracy."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import psutil
import yaml

from measuring import (
    HERE,
    THREADS,
    WORK,
    fresh_seed,
    peak_gb,
    print_header,
    print_row,
    truth_cosine,
)
from veloflow.h5ad import read_h5ad
from veloflow.simulation import simulate
from veloflow.simulation.gene_lists import write_gene_lists

SHAPE = {"genes": 2400, "lineages": 3}
SCORED = 3000
VELOCITY_ONLY_ABOVE = 100_000


def write_project(folder: Path, cells: int, seed: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    counts = simulate(cells=cells, true_velocity=False, seed=seed, **SHAPE)
    counts.write_h5ad(folder / "counts.h5ad")
    write_gene_lists(counts.var, folder / "sets.gmt", folder / "factors.txt")
    config = {
        "datasets": {"cells": {"counts": "counts.h5ad"}},
        "gene_sets": ["sets.gmt"],
        "transcription_factors": "factors.txt",
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def run_workflow(folder: Path, target: str) -> dict[str, tuple[float, float]]:
    """Seconds and peak GB of each rule's script, and of the whole run."""
    snakemake = [sys.executable, "-m", "snakemake", target, "-s", HERE.parent / "Snakefile"]
    options = ["--cores", str(THREADS), "--configfile", "config.yaml"]
    seen: dict[str, list[tuple[float, float]]] = defaultdict(list)
    started = time.perf_counter()
    with (folder / "run.log").open("w") as log:
        run = psutil.Popen([*snakemake, *options], cwd=folder, stdout=log, stderr=subprocess.STDOUT)
        while run.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):  # A job may end at any moment.
                for job in run.children(recursive=True):
                    if script := re.fullmatch(r".*/tmp\w+\.(\w+)\.py", job.cmdline()[-1]):
                        seen[script[1]].append((time.perf_counter(), peak_gb(job.pid)))
            time.sleep(0.1)
    if run.returncode:
        raise SystemExit(f"The workflow failed. See {folder / 'run.log'}.")
    rules = {rule: (at[-1][0] - at[0][0], max(gb for _, gb in at)) for rule, at in seen.items()}
    return rules | {"whole": (time.perf_counter() - started, max(gb for _, gb in rules.values()))}


def accuracy(folder: Path, seed: int) -> float:
    """A seed fixes the kinetics at any size, so a small simulation has every state's velocity."""
    path = folder / "results/cells/deepvelo_oriented/velocity.h5ad"
    result = read_h5ad(path)
    genes = result.var["velocity_genes"].to_numpy()
    with h5py.File(path) as file:
        found = file["layers/velocity"][:SCORED][:, genes]
    states = simulate(cells=12_000, depth=1e-3, seed=seed, **SHAPE)[:, result.var_names[genes]]
    key = ["cell_type", "true_time"]
    row = {tuple(state): n for n, state in enumerate(states.obs[key].to_numpy())}
    rows = [row[tuple(state)] for state in result.obs[key].to_numpy()[:SCORED]]
    return truth_cosine(found, np.asarray(states.layers["true_velocity"])[rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = [300, 3000, 10_000, 100_000, 500_000]
    parser.add_argument("--cells", type=int, nargs="+", default=sizes)
    parser.add_argument("--seed", type=int, help="fresh if left out")
    parser.add_argument("--keep", action="store_true", help="leave the results in benchmarks/.work")
    options = parser.parse_args()
    seed = fresh_seed(options.seed)
    runs, cosines = [], []
    for cells in options.cells:
        folder = WORK / f"scale{cells}"
        write_project(folder, cells, seed)
        os.sync()
        runs.append(run_workflow(folder, "velocity" if cells > VELOCITY_ONLY_ABOVE else "all"))
        cosines.append(accuracy(folder, seed))
        if not options.keep:
            shutil.rmtree(folder)
    print_header("Rule: seconds (GB)", *(f"{cells:,} cells" for cells in options.cells))
    for rule in dict.fromkeys(rule for run in runs for rule in run):
        print_row([rule, *("{:.1f} ({:.1f})".format(*r[rule]) if rule in r else "" for r in runs)])
    print_row(["cosine with the truth", *cosines])


if __name__ == "__main__":
    main()
