"""Simulated counts as the reads that a sequencer would give of them."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from veloflow.files import PathLike, write_table
from veloflow.reads.chemistry import find_chemistry, read_on_list
from veloflow.simulation.reads_files import write_bam, write_fastq
from veloflow.simulation.reads_genome import Genome, simulate_genome, write_fasta, write_gtf
from veloflow.simulation.reads_library import Library

EMPTY_PER_CELL = 4
AMBIENT_SHARE = 0.01  # of a cell's molecules, in an empty droplet


def simulate_library(
    adata: AnnData,
    genome: Genome,
    *,
    chemistry: str = "10xv2",
    five_prime: bool = False,
    seed: int = 0,
) -> Library:
    """The cells of `adata`, which take the first barcodes, and empty droplets after them."""
    rng, kit = np.random.default_rng(seed), find_chemistry(chemistry)
    assert kit.on_list is not None
    (on_list,) = read_on_list(kit.on_list)
    empty = EMPTY_PER_CELL * adata.n_obs
    barcodes = on_list.take(rng.choice(len(on_list), adata.n_obs + empty, replace=False))
    layers = []
    for name in ("spliced", "unspliced"):
        cells = sparse.csr_matrix(adata.layers[name])
        profile = np.asarray(cells.sum(axis=0), float).ravel()
        molecules = rng.poisson(AMBIENT_SHARE * EMPTY_PER_CELL * profile)
        gene = np.repeat(np.arange(adata.n_vars), molecules)
        places = rng.integers(empty, size=len(gene)), gene
        ambient = sparse.coo_matrix((np.ones(len(gene)), places), (empty, adata.n_vars))
        layers.append(sparse.vstack([cells, ambient], "csc"))
    umi_length = kit.umi[0].end - kit.umi[0].start
    return Library(genome, layers[0], layers[1], barcodes.to_pylist(), umi_length, five_prime, seed)


def write_demo_reads(adata: AnnData, folder: PathLike, seed: int = 0) -> None:
    """Half of the cells as the FASTQ sample `first`, and the rest as the BAM sample `second`.

    Writes genome.fa.gz, genes.gtf.gz, first_R1.fastq.gz, first_R2.fastq.gz, second.bam with its
    index, and cells.tsv, which has the id and type of each cell of `adata`, in its order.
    """
    out = Path(folder)
    genome = simulate_genome(list(adata.var_names), seed=seed)
    write_fasta(genome, out / "genome.fa.gz")
    write_gtf(genome, out / "genes.gtf.gz")
    half = adata.n_obs // 2
    first = simulate_library(adata[:half], genome, seed=seed + 1)
    second = simulate_library(adata[half:], genome, seed=seed + 2)
    write_fastq(first, out / "first_R1.fastq.gz", out / "first_R2.fastq.gz")
    write_bam(second, out / "second.bam")
    cells = [f"first:{barcode}" for barcode in first.barcodes[:half]]
    cells += [f"second:{barcode}" for barcode in second.barcodes[: adata.n_obs - half]]
    table = pd.DataFrame({"cell": cells, "cell_type": adata.obs["cell_type"].to_numpy()})
    write_table(table, out / "cells.tsv")
