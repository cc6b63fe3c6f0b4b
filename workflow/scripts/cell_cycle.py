from job import job

with job(snakemake):
    import anndata

    from veloflow.files import write_table
    from veloflow.scoring.cell_cycle import cell_cycle

    expression = anndata.read_h5ad(snakemake.input.expression)
    write_table(cell_cycle(expression, seed=snakemake.params.seed), snakemake.output.table)
