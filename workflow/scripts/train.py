from job import job

with job(snakemake):
    from veloflow.estimation import velocity
    from veloflow.h5ad import read_h5ad, write_extended

    params, source = snakemake.params, snakemake.input.preprocessed
    adata = read_h5ad(source, layers=["Ms", "Mu"])
    method = snakemake.wildcards.method
    velocity(adata, method, seed=params.seed, device=params.device, **params.settings)
    write_extended(adata, source, snakemake.output.velocity)
