from job import job

with job(snakemake):
    from veloflow.estimation import velocity
    from veloflow.files import write_json
    from veloflow.h5ad import open_layer, read_h5ad, write_extended
    from veloflow.trust.summary import verdict

    params, source = snakemake.params, snakemake.input.preprocessed
    method = snakemake.wildcards.method
    adata = read_h5ad(source, layers=["Ms"])
    unspliced = open_layer(source, "Mu")
    # The default method only streams this layer, which spares a third of the memory.
    adata.layers["Mu"] = unspliced if method == "deepvelo_oriented" else unspliced[:]
    velocity(adata, method, seed=params.seed, device=params.device, **params.settings)
    write_extended(adata, source, snakemake.output.velocity)
    write_json(verdict(adata), snakemake.output.verdict)
