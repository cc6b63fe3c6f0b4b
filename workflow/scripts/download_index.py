from pathlib import Path

from job import job

with job(snakemake):
    from veloflow.reads.index import download_index

    folder = Path(snakemake.output.files[0]).parent
    download_index(snakemake.params.url, folder, scratch=snakemake.output.scratch)
