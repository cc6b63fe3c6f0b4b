"""The BAM counter against velocyto and tidesurf, and alone on a mammal-sized annotation.

Each program is timed as a whole process, from its start to its written counts. velocyto needs
samtools on the PATH. Inputs are kept, so that a run with the same --seed can use them again.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from multiprocessing import Process
from pathlib import Path

import peers
from measuring import fresh_seed

WORK = Path(__file__).parent / ".work" / "counting"
READS_PER_CELL = 4000
SMALL_ANNOTATION = {"genes": 2000, "isoforms": 3}
MAMMAL_ANNOTATION = {"genes": 25_000, "isoforms": 10}
COUNT = """
import sys
from veloflow.reads.routes import Route
route = Route(name="sample", bam="reads.bam", gtf="genes.gtf", barcodes="barcodes.tsv")
route.count("out", threads=int(sys.argv[1])).write("sample", "out/counts.h5ad", "out/qc.json")
"""


def simulate(folder: Path, reads: int, seed: int, genes: int, isoforms: int) -> None:
    import numpy as np
    from anndata import AnnData
    from scipy import sparse

    from veloflow.simulation.reads import simulate_library
    from veloflow.simulation.reads_files import write_bam
    from veloflow.simulation.reads_genome import simulate_genome, write_gtf

    rng, cells = np.random.default_rng(seed), max(reads // READS_PER_CELL, 10)
    level = rng.lognormal(0, 1.8, genes)
    layers = {}
    # Empty droplets, repeated reads and unmapped ones make 1.64 reads of each molecule.
    for name, share in (("spliced", 0.75), ("unspliced", 0.25)):
        gene = np.repeat(
            np.arange(genes), rng.multinomial(share * reads / 1.64, level / level.sum())
        )
        entries = np.ones(len(gene), np.float32), (rng.integers(cells, size=len(gene)), gene)
        layers[name] = sparse.csr_matrix(entries, (cells, genes))
    symbols = [f"Gene{number}" for number in range(genes)]
    genome = simulate_genome(
        symbols, exons=10, isoforms=isoforms, contigs=22, intron=4000, seed=seed
    )
    library = simulate_library(AnnData(layers["spliced"], layers=layers), genome, seed=seed)
    write_gtf(genome, folder / "genes.gtf")
    (folder / "barcodes.tsv").write_text("".join(f"{b}-1\n" for b in library.barcodes[:cells]))
    (folder / "reads.txt").write_text(str(write_bam(library, folder / "reads.bam")))


def inputs(reads: int, seed: int, annotation: dict[str, int]) -> Path:
    size = f"{reads}_{annotation['genes']}"
    folder = WORK / size / str(seed)
    if not (folder / "reads.txt").exists():
        shutil.rmtree(folder.parent, ignore_errors=True)
        # In a process of its own: a child's peak memory starts from that of its parent.
        maker = Process(target=simulate, args=(folder, reads, seed), kwargs=annotation)
        maker.start()
        maker.join()
    return folder


def rate(name: str, command: list[object], folder: Path) -> float:
    """Prints what a command took, and returns its reads per second."""
    reads = int((folder / "reads.txt").read_text())
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "cellsorted_reads.bam").unlink(missing_ok=True)
    with (folder / f"{name}.log").open("w") as log:
        start = time.perf_counter()
        with subprocess.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status or not {".h5ad", ".loom"} & {file.suffix for file in folder.glob("out/*")}:
        sys.exit(f"{name} failed: see {log.name}")
    print(
        f"  {name:9} {reads:>11,} reads {seconds:6.1f} s {reads / seconds:>10,.0f} reads/s "
        f"{usage.ru_utime + usage.ru_stime:6.1f} CPU s {usage.ru_maxrss / 2**20:5.2f} GB",
        flush=True,
    )
    return reads / seconds


def main(reads: int, large_reads: int, threads: int, seed: int) -> None:
    velocyto = peers.published() / "velocyto"
    tidesurf = peers.build("tidesurf", "3.12", [["tidesurf==0.4.0"]]) / "tidesurf"
    ours = [sys.executable, "-c", COUNT, threads]
    print(f"{threads} threads. A first small run compiles the counter:")
    rate("veloflow", ours, inputs(50_000, seed, SMALL_ANNOTATION))

    print("6,000 transcripts:")
    folder = inputs(reads, seed, SMALL_ANNOTATION)
    own = rate("veloflow", ours, folder)
    cells = "--whitelist", "barcodes.tsv", "--bam_path", "reads.bam"
    commands = {
        "tidesurf": [tidesurf, ".", "genes.gtf", *cells, "-o", "out"],
        "velocyto": [velocyto, "run", "-b", "barcodes.tsv", "-o", "out", "-@", threads],
    }
    commands["velocyto"] += ["reads.bam", "genes.gtf"]
    ratios = {name: own / rate(name, command, folder) for name, command in commands.items()}
    print("  " + ", ".join(f"{ratio:.1f} times {name}" for name, ratio in ratios.items()))

    if large_reads:
        print("250,000 transcripts:")
        large = rate("veloflow", ours, inputs(large_reads, seed, MAMMAL_ANNOTATION))
        print(f"  {large / own:.2f} times its rate above")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reads", type=int, default=2_000_000)
    parser.add_argument("--large-reads", type=int, default=20_000_000, help="0 leaves it out")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, help="fresh if left out")
    options = parser.parse_args()
    main(**vars(options) | {"seed": fresh_seed(options.seed)})
