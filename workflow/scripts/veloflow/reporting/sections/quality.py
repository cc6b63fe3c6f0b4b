"""What went in: each sample's reads, the counts per cell, the mixing of samples and the ledger."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.ticker import PercentFormatter

from veloflow import ledger
from veloflow.figures import charts
from veloflow.figures.style import grid, palette
from veloflow.reporting.blocks import PAGE_INCHES, Block, Note, Section, picture, table
from veloflow.reporting.results import Results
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
    for sample in results.read_samples:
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
    cells = results.cells.assign(
        molecules=total,
        genes_detected=obs["n_genes"],
        unspliced_share=obs["unspliced_counts"] / total,
        mitochondrial_share=obs["mito_share"],
    )
    measures = ["molecules", "genes_detected", "unspliced_share"]
    measures += ["mitochondrial_share"] * bool(obs["mito_share"].any())
    size = (PAGE_INCHES / (len(measures) + 1), 0.8 + 0.21 * len(results.colours))
    figure, axes = grid(len(measures) + 1, 5, size)
    sizes = cells["cell_type"].value_counts(sort=False).rename("cells").reset_index()
    charts.bars(axes[0], sizes, "cell_type", "cells", list(results.colours.values()))
    for ax, measure in zip(axes[1:], measures, strict=True):
        charts.boxes(ax, cells, "cell_type", measure, results.colours)
        ax.set_yticks([])
        if measure.endswith("share"):
            ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    reading = (
        "Dots are medians, boxes hold half of the cells and lines 90%. A type with few molecules "
        "or an odd unspliced share can get arrows that reflect its quality and not its biology."
    )
    return picture("Counts by cell type", reading, figure)


def _mixing(results: Results) -> Iterator[Block]:
    if "sample_mixing" not in results.adata.obs:
        return
    cells = results.cells.assign(mixing=results.adata.obs["sample_mixing"], cells=1)
    colours = palette(sorted(cells["sample"].dropna().unique()))
    reading = (
        "Samples that hold the same cell states should lie among each other. If they lie apart, "
        "arrows cannot pass between them: set a batch-corrected representation."
    )
    yield picture("How samples mix", reading, make_up(cells, "sample", colours), colours)
    mixing = cells.groupby("sample", observed=True).agg({"cells": "sum", "mixing": "mean"})
    reading = (
        "At 1, a cell's neighbours come from other samples as often as by chance; at 0, never."
    )
    yield table("Mixing by sample", reading, mixing.reset_index())
