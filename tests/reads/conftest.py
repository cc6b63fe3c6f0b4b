from types import SimpleNamespace

import pytest

from veloflow.reads.index import build_index
from veloflow.simulation import simulate
from veloflow.simulation.reads import simulate_library
from veloflow.simulation.reads_files import write_bam, write_fastq
from veloflow.simulation.reads_genome import simulate_genome, write_fasta, write_gtf


@pytest.fixture(scope="session")
def sim(tmp_path_factory):
    """Forty cells as 10x v2 reads, with their truth, in a folder whose name would break kb."""
    folder = tmp_path_factory.mktemp("my reads, $HOME")
    truth = simulate(cells=40, genes=60, depth=3, true_velocity=False)
    genome = simulate_genome(list(truth.var_names))
    library = simulate_library(truth, genome)
    truth.obs_names, truth.var_names = library.barcodes[:40], genome.gene_ids
    made = SimpleNamespace(truth=truth, genome=genome, library=library, folder=folder)
    made.fasta, made.gtf, made.bam = (folder / n for n in ("genome.fa.gz", "genes.gtf", "a.bam"))
    made.lane = [folder / "a_R1.fastq.gz", folder / "a_R2.fastq.gz"]
    write_fasta(genome, made.fasta)
    write_gtf(genome, made.gtf)
    write_bam(library, made.bam)
    write_fastq(library, *made.lane)
    return made


@pytest.fixture(scope="session")
def index(sim):
    """Built from a GTF that has only exons, few attributes, and `1` where the genome has `chr1`."""
    rows = [line.split("\t") for line in sim.gtf.read_text().splitlines() if "\texon\t" in line]
    bare = [[row[0][3:], *row[1:8], ";".join(row[8].split(";")[:4]) + ";"] for row in rows]
    bare.append(["GL000195.1", *rows[0][1:8], 'gene_id "stray"; transcript_id "stray";'])
    gtf = sim.folder / "bare.gtf"
    gtf.write_text("".join("\t".join(row) + "\n" for row in bare))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("veloflow.reads.index.FEWEST_INTRONS", 100)
        build_index(sim.fasta, gtf, sim.folder / "index", scratch=sim.folder / "scratch")
    return sim.folder / "index"
