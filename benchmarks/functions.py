"""Seconds of each Python function at several sizes, once imports and compilation are done."""

import argparse
from collections.abc import Callable
from tempfile import TemporaryDirectory

import veloflow
from measuring import fresh_seed, print_header, print_row, seconds
from veloflow.simulation import simulate
from veloflow.simulation.gene_lists import write_gene_lists


def time_stages(cells: int, seed: int, folder: str) -> dict[str, float]:
    adata = simulate(cells=cells, genes=2400, lineages=3, true_velocity=False, seed=seed)
    sets, factors = f"{folder}/sets.gmt", f"{folder}/factors.txt"
    write_gene_lists(adata.var, sets, factors)
    stages: dict[str, Callable[[], object]] = {
        "preprocess": lambda: veloflow.preprocess(adata),
        "velocity": lambda: veloflow.velocity(adata),
        "scores": lambda: veloflow.scores(adata),
        "trajectories": lambda: veloflow.trajectories(adata),
        "regulators": lambda: veloflow.regulators(adata, factors),
        "fates": lambda: veloflow.fates(adata),
        "drivers": lambda: veloflow.drivers(adata),
        "enrichment": lambda: veloflow.enrichment(adata, gene_sets=[sets]),
        "report": lambda: veloflow.report(adata, f"{folder}/report.html"),
    }
    return {name: seconds(stage) for name, stage in stages.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, nargs="+", default=[300, 3000, 100_000])
    sizes, seed = parser.parse_args().cells, fresh_seed()
    with TemporaryDirectory() as folder:
        time_stages(1500, seed, folder)
        runs = [time_stages(cells, seed, folder) for cells in sizes]
    print_header("Function", *(f"{cells:,} cells" for cells in sizes))
    for name in runs[0]:
        print_row([f"`{name}`", *(f"{run[name]:.1f}" for run in runs)])


if __name__ == "__main__":
    main()
