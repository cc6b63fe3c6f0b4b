from job import job

with job(snakemake):
    from veloflow.paper.drawing import draw
    from veloflow.paper.sources import Dataset

    datasets = [Dataset(**entry) for entry in snakemake.params.datasets]
    images = [snakemake.output.pdf, snakemake.output.png]
    draw(snakemake.wildcards.figure, datasets, images, snakemake.output.tables)
