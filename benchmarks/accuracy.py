"""How often each method is right, on simulations of nine kinds and on public cases.

The public cases are scored where VELOFLOW_TEST_DATA names their folder, by the judge beside it.
"""

import argparse
import os
import runpy
from pathlib import Path
from typing import Any, get_args

import anndata

import veloflow
from measuring import fresh_seed, print_header, print_row, truth_cosine
from veloflow.estimation import Method
from veloflow.simulation import simulate

SIMULATIONS: dict[str, dict[str, Any]] = {
    "two unconnected lineages": {"topology": "unconnected"},
    "converging lineages": {"topology": "converging"},
    "loop with an exit": {"topology": "loop_with_exit"},
    "resting beside moving": {"topology": "resting_and_moving"},
    "late burst": {"topology": "burst"},
    "rising decay": {"topology": "rising_decay"},
    "200 cells": {"cells": 200},
    "a third of the depth": {"depth": 1 / 3},
    "two batches": {"batches": 2},
}
CASES = {
    "pancreas": ["direction_2d", "direction_genes"],
    "pancreas_small": ["direction_2d", "direction_genes"],
    "velosim_tree_a": ["forward"],
    "velosim_tree_b": ["forward"],
    "dyngen": ["forward"],
    "sergio_trifurcation": ["direction_2d"],
    "sim_tree": ["truth_cosine"],
    "sim_cycle": ["truth_cosine"],
    "sim_steady": [],
}


def fits(case: anndata.AnnData, methods: list[Method], seed: int) -> list[anndata.AnnData]:
    """Each method's result from the counts alone."""
    layers = {name: case.layers[name] for name in ("spliced", "unspliced")}
    adata = anndata.AnnData(obs=case.obs[[]], var=case.var[[]], layers=layers)
    veloflow.preprocess(adata, seed=seed)
    results = [adata.copy() for _ in methods]
    for method, result in zip(methods, results, strict=True):
        veloflow.velocity(result, method, seed=seed)
    return results


def trust(result: anndata.AnnData) -> str:
    return f"({veloflow.verdict(result)['trust']})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=get_args(Method), choices=get_args(Method))
    parser.add_argument("--seed", type=int, help="of the simulations; fresh if left out")
    parser.add_argument("--only", choices=["simulations", "cases"])
    options = parser.parse_args()
    from scvelo import settings

    settings.verbosity = 0
    if options.only != "cases":
        seed = fresh_seed(options.seed)
        print_header("Cosine with the truth (verdict)", *options.methods)
        for offset, (name, kind) in enumerate(SIMULATIONS.items()):
            case, row = simulate(**kind, seed=seed + offset), [name]
            for result in fits(case, options.methods, 0):
                used = result[:, result.var["velocity_genes"]]
                truth = case[used.obs_names, used.var_names].layers["true_velocity"]
                row.append(f"{truth_cosine(used.layers['velocity'], truth):.2f} {trust(result)}")
            print_row(row)
    if options.only != "simulations" and (data := os.environ.get("VELOFLOW_TEST_DATA")):
        judge = runpy.run_path(str(Path(data).resolve().parent / "tools/judge.py"))["judge"]
        print_header("Case", "Score", *options.methods)
        for name, scores in CASES.items():
            case, row = anndata.read_h5ad(f"{data}/cases/{name}.h5ad"), [name, ", ".join(scores)]
            for result in fits(case, options.methods, 0):
                report = judge(case, result)
                values = ", ".join(f"{report[score]:.2f}" for score in scores)
                row.append(f"{values} {trust(result)}".strip())
            print_row(row)


if __name__ == "__main__":
    main()
