from job import job

with job(snakemake):
    from veloflow.estimation import velocity
    from veloflow.files import write_json
    from veloflow.h5ad import read_h5ad, write_extended
    from veloflow.trust.summary import verdict

    params, source = snakemake.params, snakemake.input.preprocessed
    adata = read_h5ad(source, layers=["Ms", "Mu", "spliced", "unspliced"])
    velocity(adata, snakemake.wildcards.method, seed=params.seed, **params.settings)
    write_extended(adata, source, snakemake.output.velocity)
    write_json(verdict(adata), snakemake.output.verdict)
