from job import job

with job(snakemake):
    from veloflow.files import write_table
    from veloflow.paper.published import compare
    from veloflow.paper.sources import Dataset

    datasets = {name: Dataset(**entry) for name, entry in snakemake.params.datasets.items()}
    write_table(compare(datasets), snakemake.output.table)
