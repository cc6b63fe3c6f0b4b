"""The report's time and size, and its stream plot against scVelo's."""

import argparse
from functools import partial
from io import BytesIO

import matplotlib as mpl
import scvelo
from anndata import AnnData

import veloflow
from measuring import WORK, fresh_seed, seconds
from veloflow.figures import maps
from veloflow.figures.style import grid, style
from veloflow.figures.tables import cell_table, type_colours
from veloflow.simulation import simulate

PAGE = WORK / "report.html"
INCHES, DOTS_PER_INCH = (10.5, 6.4), 160


def our_streams(adata: AnnData) -> None:
    with style():
        figure, (ax,) = grid(1, 1, INCHES)
        maps.stream_map(ax, cell_table(adata), type_colours(adata))
        figure.savefig(BytesIO(), format="raw", dpi=DOTS_PER_INCH)


def scvelo_streams(adata: AnnData) -> None:
    ax = scvelo.pl.velocity_embedding_stream(
        adata, basis="umap", color="cell_type", figsize=INCHES, show=False
    )
    ax.figure.savefig(BytesIO(), format="raw", dpi=DOTS_PER_INCH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, nargs="+", default=[300, 3000, 100_000])
    mpl.use("agg")
    seed = fresh_seed()
    print("cells\treport s\treport MB\tstreams s\tscVelo's streams s\tratio")
    for cells in parser.parse_args().cells:
        adata = simulate(cells=cells, genes=400, lineages=3, true_velocity=False, seed=seed)
        veloflow.preprocess(adata, cell_type="cell_type")
        for stage in "velocity", "scores", "trajectories", "fates", "drivers":
            getattr(veloflow, stage)(adata)
        whole = seconds(partial(veloflow.report, adata, PAGE))
        ours, theirs = (seconds(partial(draw, adata)) for draw in (our_streams, scvelo_streams))
        figures = [whole, PAGE.stat().st_size / 1e6, ours, theirs, theirs / ours]
        print(cells, *(f"{figure:.1f}" for figure in figures), sep="\t", flush=True)


if __name__ == "__main__":
    main()
