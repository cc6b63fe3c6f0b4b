from job import job

with job(snakemake):
    from veloflow import ledger
    from veloflow.files import write_table
    from veloflow.h5ad import read_h5ad

    write_table(ledger.table(read_h5ad(snakemake.input.velocity)), snakemake.output.table)
