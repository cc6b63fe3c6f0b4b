"""Terminal states against the truth, and the time of fates and drivers against CellRank's own.

The public cases are included where VELOFLOW_TEST_DATA names their folder.
"""

import argparse
import logging
import os
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData

import veloflow
from measuring import fresh_seed
from veloflow.errors import InputError
from veloflow.simulation import simulate

os.environ.update(OMPI_MCA_btl="self", TQDM_DISABLE="1")

PUBLIC = ["pancreas", "pancreas_small", "velosim_tree_a", "velosim_tree_b", "sim_tree", "sim_cycle"]
SHAPES = [
    *(("tree", lineages) for lineages in range(1, 6)),
    ("converging", 2),
    ("unconnected", 2),
    ("loop_with_exit", 1),
    ("resting_and_moving", 2),
]


def with_velocity(adata: AnnData) -> AnnData:
    veloflow.preprocess(adata, cell_type="cell_type")
    veloflow.velocity(adata)
    return adata


def cases(seed: int) -> Iterator[tuple[str, AnnData]]:
    if folder := os.environ.get("VELOFLOW_TEST_DATA"):
        for name in PUBLIC:
            yield name, anndata.read_h5ad(Path(folder) / "cases" / f"{name}.h5ad")
    for topology, lineages in SHAPES:
        cells = 1000 + 300 * lineages
        yield (
            f"{topology} {lineages}",
            simulate(topology, cells=cells, lineages=lineages, seed=seed),
        )


def tally(adata: AnnData, ends: set[str], method: str) -> str:
    """How many true ends were found, and how many other states."""
    try:
        veloflow.fates(adata, method=method)
    except InputError:
        return "failed"
    states = adata.obs.groupby("terminal_state", observed=True)["cell_type"]
    found = [types.mode()[0] for _, types in states]
    right = len(ends.intersection(found))
    return f"{right} of {len(ends)}, {len(found) - right} other"


def accuracy(seed: int) -> pd.DataFrame:
    rows = {}
    for name, adata in cases(seed):
        sources, targets = np.asarray(adata.uns["transitions"]).reshape(-1, 2).T
        ends = set(targets) - set(sources)
        with_velocity(adata)
        rows[name] = {method: tally(adata, ends, method) for method in ("ends", "gpcca")}
    return pd.DataFrame(rows).T


def stock_cellrank(adata: AnnData, macrostates: int) -> None:
    """The steps of CellRank's tutorial."""
    from cellrank.estimators import GPCCA
    from cellrank.kernels import ConnectivityKernel, VelocityKernel

    velocity = VelocityKernel(adata).compute_transition_matrix(show_progress_bar=False)
    estimator = GPCCA(0.8 * velocity + 0.2 * ConnectivityKernel(adata).compute_transition_matrix())
    estimator.compute_schur()
    estimator.compute_macrostates(macrostates, cluster_key="cell_type")
    estimator.predict_terminal_states()
    estimator.compute_fate_probabilities(use_petsc=False, show_progress_bar=False)
    estimator.compute_lineage_drivers(use_raw=True)


def speed(cells: int, seed: int) -> None:
    adata = with_velocity(simulate(cells=cells, genes=2400, lineages=3, seed=seed))
    small = with_velocity(simulate(cells=600, lineages=3, seed=seed))
    routes = {
        "CellRank": lambda data: stock_cellrank(data, macrostates=3),
        "veloflow": lambda data: (veloflow.fates(data), veloflow.drivers(data)),
    }
    seconds = {}
    for name, route in routes.items():
        route(small)  # Imports and compilation are not timed.
        start = time.perf_counter()
        route(adata)
        seconds[name] = time.perf_counter() - start
    print(
        f"Fates and drivers, {cells:,} cells x {adata.raw.n_vars:,} genes: "
        f"CellRank {seconds['CellRank']:.1f} s, veloflow {seconds['veloflow']:.2f} s, "
        f"ratio {seconds['CellRank'] / seconds['veloflow']:.1f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=3000, help="for the timing")
    parser.add_argument("--seed", type=int, help="fresh if left out")
    options = parser.parse_args()
    seed = fresh_seed(options.seed)
    logging.disable(logging.WARNING)
    warnings.showwarning = lambda *_: None  # pyGPCCA overrides any filter.
    print("True ends found, and other terminal states:")
    print(accuracy(seed).to_string())
    speed(options.cells, seed)
