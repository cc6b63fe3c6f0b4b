from job import job

with job(snakemake):
    from veloflow.downloads import download
    from veloflow.pathways.gmt import read_gmt

    download(snakemake.params.url, snakemake.output.gmt, check=read_gmt)
