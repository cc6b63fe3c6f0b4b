from job import job

with job(snakemake):
    from veloflow.downloads import download
    from veloflow.reads.gtf import read_gtf

    download(snakemake.params.url, snakemake.output.gtf, check=read_gtf)
