"""veloflow against the DeepVelo package and scVelo, on fresh simulations and the same two cores."""

import argparse
from pathlib import Path

import anndata
import numpy as np
from scipy import sparse

import peers
import veloflow
from measuring import WORK, fresh_seed, print_header, print_row, run
from veloflow import fields
from veloflow.simulation import simulate

GENES = 2000
# Beyond these, a peer would take over ten minutes, so a part is timed and scaled up.
FULL_PACKAGE_CELLS, SOME_EPOCHS, DYNAMICAL_GENES = 5000, 3, 400


def prepare(adata: anndata.AnnData, name: str) -> tuple[Path, Path]:
    """The same smoothed layers as h5ad, and as arrays for the package's older anndata."""
    veloflow.preprocess(adata, cell_type="cell_type")
    adata.raw = None
    WORK.mkdir(exist_ok=True)
    h5ad, arrays = WORK / f"{name}.h5ad", WORK / f"{name}.npz"
    adata.write_h5ad(h5ad)
    np.savez(
        arrays,
        Ms=adata.layers["Ms"],
        Mu=adata.layers["Mu"],
        near=fields.neighbours(adata),
        types=fields.cell_types(adata).to_numpy(str),
        umap=fields.embedding(adata),
        transitions=adata.uns["transitions"].astype(str),
    )
    for graph in "distances", "connectivities":
        sparse.save_npz(f"{arrays}.{graph}.npz", adata.obsp[graph], compressed=False)
    return h5ad, arrays


def compare(adata: anndata.AnnData, name: str, quick: bool) -> None:
    h5ad, arrays = prepare(adata, name)
    cells, genes = adata.shape
    small = cells <= FULL_PACKAGE_CELLS
    python = peers.published() / "python"
    whole_run = small and not quick
    package = run("time_package.py", arrays, 100 if whole_run else SOME_EPOCHS, python=python)
    print_header(f"{cells:,} x {genes:,}", "Seconds", "x package", "With graph and verdict", "GB")
    label = "DeepVelo package" + ("" if whole_run else f" (scaled from {SOME_EPOCHS} epochs)")
    print_row([label, package["seconds"], 1, "", package["peak_gb"]])
    fits = {m: run("time_veloflow.py", h5ad, m, genes) for m in ("deepvelo_oriented", "deepvelo")}
    for method, fit in fits.items():
        ratio = package["seconds"] / fit["seconds"]
        print_row([method, fit["seconds"], ratio, fit["whole"], fit["peak_gb"]])
    if quick:
        return
    if small:
        part = run("time_veloflow.py", h5ad, "scvelo_dynamical", DYNAMICAL_GENES)["seconds"]
        whole = part * genes / DYNAMICAL_GENES
        label = f"scVelo dynamical (scaled from {DYNAMICAL_GENES} genes)"
        print_row([label, whole, package["seconds"] / whole, "", ""])
        print(f"\nThe default is {whole / fits['deepvelo_oriented']['seconds']:.0f} times as fast.")
        return
    times = run("time_graph.py", h5ad)
    times["theirs"]["scores"] = package["score_seconds"]
    print_header(f"{cells:,} cells", "veloflow, s", "Peer, s", "Ratio")
    for step, ours in times["ours"].items():
        print_row([step, ours, times["theirs"][step], times["theirs"][step] / ours])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, nargs="*", default=[3000, 30_000])
    parser.add_argument("--counts", help="also an h5ad with obs.cell_type and uns.transitions")
    parser.add_argument("--quick", action="store_true", help="the package alone, on a few epochs")
    options = parser.parse_args()
    if options.counts:
        case = anndata.read_h5ad(options.counts)
        case.layers.pop("true_velocity", None)
        compare(case, "given", options.quick)
    for cells in options.cells:
        genes = GENES * 3 // 2
        counts = simulate(
            cells=cells, genes=genes, lineages=3, true_velocity=False, seed=fresh_seed()
        )
        compare(counts, f"cells{cells}", options.quick)


if __name__ == "__main__":
    main()
