from job import job

with job(snakemake):
    from veloflow.files import write_table
    from veloflow.h5ad import read_h5ad
    from veloflow.paper.rate_map import rate_map

    adata = read_h5ad(snakemake.input.velocity, layers=["Ms", "Mu"])
    write_table(rate_map(adata, snakemake.params.seed), snakemake.output.table)
