from job import job

with job(snakemake):
    from veloflow import fields
    from veloflow.files import read_table, write_table
    from veloflow.h5ad import read_h5ad
    from veloflow.pathways import enrichment

    adata = read_h5ad(snakemake.input.expression)
    enrichment(
        adata,
        gene_sets=list(snakemake.input.gene_sets),
        drivers=read_table(snakemake.input.drivers),
        seed=snakemake.params.seed,
        threads=snakemake.threads,
        **snakemake.params.settings,
    )
    for name, path in snakemake.output.items():
        write_table(fields.record(adata)[name], path)
