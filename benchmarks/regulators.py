"""Transfer entropy against FastTENET and JIDT, and how well each method finds known regulators.

The public cases are included where VELOFLOW_TEST_DATA names their folder.
"""

import argparse
import logging
import os
import subprocess
import venv
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData
from numba import get_num_threads
from sklearn.metrics import average_precision_score

import veloflow
from measuring import fresh_seed, seconds
from peers import PREFIX
from veloflow.regulation.calibrated import weigh_links
from veloflow.regulation.entropy import transfer_entropy
from veloflow.simulation.networks import simulate_network

WORK = Path(__file__).parent / ".work" / "regulators"
JIDT_SECONDS_PER_PAIR = 0.01  # A stated baseline, at 1,000 cells; JIDT is not run here.
PEER_FACTORS = 8  # All 200 would take FastTENET over ten minutes.
METHODS = ("calibrated", "published")
PEER = """
import sys, time
import numpy as np
from fasttenet import FastTENET
genes, factors, cores = np.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
names = np.arange(len(genes)).astype(str)
worker = FastTENET(aligned_data=genes, node_name=names, tfs=names[:factors])
start = time.perf_counter()
worker.run(backend="cpu", device_ids=cores, batch_size=1024)
print(time.perf_counter() - start)
"""


def fasttenet_python() -> Path:
    """FastTENET imports torch, which this environment borrows from the project's."""
    prefix = PREFIX / "fasttenet"
    python, finished = prefix / "bin" / "python", prefix / "finished"
    if not finished.exists():
        venv.create(prefix, system_site_packages=True, clear=True, symlinks=True)
        packages = ["fasttenet==0.1.18", f"numpy=={np.__version__}"]
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
        finished.touch()
    return python


def fasttenet_seconds(genes: np.ndarray, factors: int) -> float:
    WORK.mkdir(parents=True, exist_ok=True)
    np.save(path := WORK / "genes.npy", genes.T)
    command = [fasttenet_python(), "-c", PEER, path, str(factors), str(get_num_threads())]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(printed.split()[-1])


def speed(factors: int, targets: int, seed: int) -> None:
    counts = simulate_network(cells=1000, genes=targets, seed=seed)
    order = np.argsort(counts.obs["true_time"].to_numpy())
    y, u = (np.log1p(counts.layers[name][order].toarray()) for name in ("spliced", "unspliced"))
    x, depths = y[:, :factors], np.column_stack([y.sum(1), u.sum(1)])
    transfer_entropy(x[:50], y[:50])  # Compilation is not timed.
    ours = {
        "published": seconds(lambda: transfer_entropy(x, y)),
        "calibrated": seconds(lambda: weigh_links(x, y, u, depths)),
    }
    # Its workers take seconds to start, which a run on next to no pairs measures.
    peer = fasttenet_seconds(y, PEER_FACTORS) - fasttenet_seconds(y[:, :5], 2)
    peer *= factors / PEER_FACTORS
    jidt = JIDT_SECONDS_PER_PAIR * factors * targets
    print(f"{factors} factors x {targets:,} targets x 1,000 cells, {get_num_threads()} threads")
    print(f"FastTENET: {peer:,.0f} s without start-up, scaled up from {PEER_FACTORS} factors")
    print(f"JIDT: {jidt:,.0f} s at its stated rate")
    for method, time_taken in ours.items():
        ratios = f"{peer / time_taken:.1f} x FastTENET, {jidt / time_taken:,.0f} x JIDT"
        print(f"{method}: {time_taken:.2f} s, {ratios}")


def prepared(adata: AnnData) -> AnnData:
    veloflow.preprocess(adata, cell_type="cell_type")
    veloflow.velocity(adata)
    veloflow.trajectories(adata)
    return adata


def sergio(folder: Path) -> None:
    """Every method sees the same cells in the same order, and its strengths are summed."""
    adata = anndata.read_h5ad(folder / "cases" / "sergio_trifurcation.h5ad")
    true = np.zeros((adata.n_vars,) * 2, bool)
    true[tuple(np.transpose(adata.uns["true_network"]))] = True
    names = adata.var_names
    kept = names.get_indexer(prepared(adata).var_names)
    true = true[np.ix_(kept, kept)]
    strengths = dict.fromkeys(["calibrated", "published", "correlation"], 0.0)
    for _, rows in adata.uns["veloflow"]["trajectories"].groupby("trajectory"):
        cells = adata[rows["cell"]]
        y, u = (np.log1p(cells.layers[name].toarray()) for name in ("spliced", "unspliced"))
        depths = np.log1p(cells.obs[["spliced_counts", "unspliced_counts"]].to_numpy())
        strengths["calibrated"] += abs(weigh_links(y, y, u, depths)[1])
        strengths["published"] += transfer_entropy(y, y)
        strengths["correlation"] += abs(np.nan_to_num(np.corrcoef(y.T)))
    others = ~np.eye(len(true), dtype=bool)
    sources = {"all genes": others, "true regulators": others & true.any(1)[:, None]}
    areas = {
        f"from {name}": {
            "chance": true[pairs].mean(),
            **{
                method: average_precision_score(true[pairs], values[pairs])
                for method, values in strengths.items()
            },
        }
        for name, pairs in sources.items()
    }
    print("sergio_trifurcation: area under the precision-recall curve of the links")
    print(pd.DataFrame(areas).round(3).to_string())


def planted(seed: int, runs: int = 20) -> None:
    """Five regulators among 40 factors, in the true order and with the cells shuffled."""
    rng, rows = np.random.default_rng(seed), []
    for variation in np.repeat([0.5, 0.25, 0.0], runs):
        adata = simulate_network(variation=variation, seed=rng.integers(2**31))
        adata.obsm["X_umap"], adata.obs["cell_type"] = np.zeros((adata.n_obs, 2)), "one"
        veloflow.preprocess(adata, cell_type="cell_type", smooth=False)
        adata.uns["veloflow"]["verdict"] = {"trust": "high"}
        factors = adata.var_names[adata.var["factor"]]
        order = adata.obs.reset_index(names="cell").assign(trajectory="one")
        order["pseudotime"] = order["true_time"]
        row = {"variation between cells": variation}
        for method in METHODS:
            top = veloflow.regulators(adata, factors, trajectories=order, method=method)["gene"][:5]
            row[f"{method}: true among the top 5"] = adata.var.loc[top, "regulator"].sum()
        order["pseudotime"] = rng.permutation(len(order))
        shuffled = veloflow.regulators(adata, factors, trajectories=order)
        rows.append(row | {"shuffled: share of runs with a link": shuffled["significant"].any()})
    print(f"Planted regulators, mean of {runs} runs")
    print(pd.DataFrame(rows).groupby("variation between cells").mean().T.to_string())


def pancreas(folder: Path) -> None:
    adata = prepared(anndata.read_h5ad(folder / "cases" / "pancreas.h5ad"))
    for method in METHODS:
        table = veloflow.regulators(adata, folder / "gene_sets" / "mouse_tfs.txt", method=method)
        ranks = table.pivot(index="trajectory", columns="gene", values="rank")
        shown = ranks[["Neurog3", "Pax6", "Arx"]].assign(of=ranks.max(axis=1))
        print(f"pancreas, ranks by the {method} method\n{shown.astype('Int64').to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--factors", type=int, default=200)
    parser.add_argument("--targets", type=int, default=2000)
    parser.add_argument("--seed", type=int, help="fresh if left out")
    options = parser.parse_args()
    seed = fresh_seed(options.seed)
    logging.disable(logging.WARNING)
    speed(options.factors, options.targets, seed)
    planted(seed)
    if cases := os.environ.get("VELOFLOW_TEST_DATA"):
        sergio(Path(cases))
        pancreas(Path(cases))
