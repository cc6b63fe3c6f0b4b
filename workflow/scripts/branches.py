from job import job

with job(snakemake):
    from veloflow.files import write_table
    from veloflow.h5ad import read_h5ad
    from veloflow.lineages import branches

    adata = read_h5ad(snakemake.input.velocity)
    resolution = snakemake.params.settings["resolution"]
    table = branches(adata, resolution=resolution, seed=snakemake.params.seed)
    write_table(table, snakemake.output.table)
