from job import job

with job(snakemake):
    import anndata

    from veloflow.files import write_table
    from veloflow.paper.kinetic_test import kinetic_test

    adata = anndata.read_h5ad(snakemake.input.preprocessed)
    tested = kinetic_test(adata, genes=snakemake.params.genes, seed=snakemake.params.seed)
    write_table(tested, snakemake.output.table)
