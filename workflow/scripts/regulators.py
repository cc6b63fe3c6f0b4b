from job import job

with job(snakemake):
    import anndata

    from veloflow.errors import InputError
    from veloflow.fields import record
    from veloflow.files import read_table, write_table
    from veloflow.h5ad import read_h5ad
    from veloflow.regulation import regulators

    if not snakemake.input.transcription_factors:
        raise InputError("Regulators need `species` or `transcription_factors` in the config.")
    adata = read_h5ad(snakemake.input.velocity, layers=["spliced", "unspliced"])
    adata.raw = anndata.read_h5ad(snakemake.input.expression)
    regulators(
        adata,
        snakemake.input.transcription_factors[0],
        trajectories=read_table(snakemake.input.trajectories),
        **snakemake.params.settings,
    )
    for name, path in snakemake.output.items():
        write_table(record(adata)[name], path)
