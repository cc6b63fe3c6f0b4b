from job import job

with job(snakemake):
    from veloflow.downloads import download
    from veloflow.paper.archives import check_download

    download(snakemake.params.url, snakemake.output.file, check=check_download)
