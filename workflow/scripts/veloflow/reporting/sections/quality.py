"""What went in: each sample's reads, the counts per cell, the mixing of samples and the ledger."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.ticker import PercentFormatter

from veloflow import ledger
from veloflow.figures import charts
from veloflow.figures.style import grid, palette
from veloflow.reporting.blocks import PAGE_INCHES, Block, Note, Section, picture, table
from veloflow.reporting.results import MOST_GROUPS, Results
from veloflow.reporting.sections.common import make_up

_LAYERS = palette(["spliced", "unspliced", "ambiguous"])


def quality(results: Results) -> Section:
    losses = results.tables["ledger"] if "ledger" in results.tables else ledger.table(results.adata)
    blocks = [
        *_read_samples(results),
        _per_type(results),
        *_mixing(results),
        table("Ledger", "Every cell and gene of the input, and why any was lost.", losses),
    ]
    lead = (
        "Velocity needs unspliced RNA: whole cells usually hold 10 to 35% of it, and nuclei more."
    )
    return Section("Quality", lead, blocks)


def _read_samples(results: Results) -> Iterator[Block]:
    if len(results.read_samples) > 2:
        columns = ["sample", "reads", "mapping_rate", "cells", "median_molecules"]
        rates = pd.DataFrame(
            sample | sample["shares"] for sample in map(dict, results.read_samples)
        )
        reading = f"Each sample, up to the first {MOST_GROUPS}, has its figure below."
        yield table("Samples", reading, rates[[*columns, *_LAYERS]])
    for sample in results.read_samples[:MOST_GROUPS]:
        figure, (knee, shares) = grid(2, 2, (PAGE_INCHES / 2, 2.4))
        charts.knee(knee, pd.DataFrame(sample["knee"]), sample["cells"])
        knee.set_title("Knee plot")
        parts = pd.DataFrame(sample["shares"].items(), columns=["layer", "share of molecules"])
        charts.bars(
            shares, parts, "layer", "share of molecules", [_LAYERS[name] for name in parts["layer"]]
        )
        shares.bar_label(shares.containers[0], fmt="{:.1%}", padding=3)  # type: ignore[arg-type]
        shares.set(title="Molecules in cells", xlim=(0, 1.1))
        shares.xaxis.set_major_formatter(PercentFormatter(1, 0))
        reading = (
            f"{sample['reads']:,} reads, with a mapping rate of {sample['mapping_rate']:.1%}; "
            f"{sample['cells']:,} cells with a median of {sample['median_molecules']:,.0f} "
            f"molecules. Chemistry: {sample['chemistry']}. Strand: {sample['strand']}. The dashed "
            "line is the number of cells kept; among raw barcodes it should lie at the steep drop."
        )
        yield picture(f"Sample {sample['sample']}", reading, figure)
        yield from map(Note, sample["notes"])


def _per_type(results: Results) -> Block:
    obs = results.adata.obs
    total = obs["spliced_counts"] + obs["unspliced_counts"]
    cells = results.charted.assign(
        molecules=total,
        genes_detected=obs["n_genes"],
        unspliced_share=obs["unspliced_counts"] / total,
        mitochondrial_share=obs["mito_share"],
    )
    measures = ["molecules", "genes_detected", "unspliced_share"]
    measures += ["mitochondrial_share"] * bool(obs["mito_share"].any())
    sizes = cells["cell_type"].value_counts(sort=False).rename("cells").reset_index()
    size = (PAGE_INCHES / (len(measures) + 1), 0.8 + 0.21 * len(sizes))
    figure, axes = grid(len(measures) + 1, 5, size)
    charts.bars(
        axes[0], sizes, "cell_type", "cells", [results.colours[name] for name in sizes["cell_type"]]
    )
    for ax, measure in zip(axes[1:], measures, strict=True):
        charts.boxes(ax, cells, "cell_type", measure, results.colours)
        ax.set_yticks([])
        if measure.endswith("share"):
            ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    reading = (
        "Dots are medians, boxes hold half of the cells and lines 90%. A type with few molecules "
        "or an odd unspliced share can get arrows that reflect its quality and not its biology."
    )
    if len(sizes) < len(results.colours):
        reading += f" Here and below, charts by cell type show the {MOST_GROUPS} largest types."
    return picture("Counts by cell type", reading, figure)


def _mixing(results: Results) -> Iterator[Block]:
    if "sample_mixing" not in results.adata.obs:
        return
    colours = palette(sorted(results.cells["sample"].unique()))
    reading = (
        "Samples that hold the same cell states should lie among each other. If they lie apart, "
        "arrows cannot pass between them: set a batch-corrected representation."
    )
    yield picture("How samples mix", reading, make_up(results.charted, "sample", colours), colours)
    mixing = results.adata.obs.groupby("sample", observed=True)["sample_mixing"].agg(
        cells="size", mixing="mean"
    )
    reading = (
        "At 1, a cell's neighbours come from other samples as often as by chance; at 0, never."
    )
    yield table("Mixing by sample", reading, mixing.reset_index())
