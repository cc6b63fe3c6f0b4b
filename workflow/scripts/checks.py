from job import job

with job(snakemake):
    from veloflow.files import write_table
    from veloflow.h5ad import read_h5ad
    from veloflow.scoring.checks import check_direction

    adata = read_h5ad(snakemake.input.velocity)
    write_table(check_direction(adata, **snakemake.params.settings), snakemake.output.table)
