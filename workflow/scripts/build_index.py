from pathlib import Path

from job import job

with job(snakemake):
    from veloflow.reads.index import build_index

    build_index(
        snakemake.input.fasta,
        snakemake.input.gtf,
        Path(snakemake.output.files[0]).parent,
        scratch=snakemake.output.scratch,
        threads=snakemake.threads,
    )
