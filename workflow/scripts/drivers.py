from job import job

with job(snakemake):
    import anndata

    from veloflow.driver_genes import drivers
    from veloflow.files import read_table, write_table
    from veloflow.h5ad import read_h5ad

    adata = read_h5ad(snakemake.input.velocity)
    adata.raw = anndata.read_h5ad(snakemake.input.expression)
    table = drivers(
        adata,
        transcription_factors=next(iter(snakemake.input.transcription_factors), None),
        **{snakemake.params.along: read_table(snakemake.input.along)},
        **snakemake.params.settings,
    )
    write_table(table, snakemake.output.table)
