from job import job

with job(snakemake):
    from veloflow.comparison import compare_methods
    from veloflow.files import read_table, write_table
    from veloflow.h5ad import read_h5ad

    methods = snakemake.params.methods
    drivers = map(read_table, snakemake.input.drivers)
    enrichment = (read_table(path, text=["class"]) for path in snakemake.input.enrichment)
    comparison = compare_methods(
        dict(zip(methods, drivers, strict=True)),
        read_h5ad(snakemake.input.expression).var,
        # There are no tables of pathways without gene sets.
        enrichment=dict(zip(methods, enrichment, strict=False)),
        **snakemake.params.settings,
    )
    for name, table in comparison._asdict().items():
        write_table(table, snakemake.output[name])
