from job import job

with job(snakemake):
    from veloflow.h5ad import write_h5ad
    from veloflow.simulation import simulate
    from veloflow.simulation.gene_lists import write_gene_lists

    adata = simulate(topology="tree", cells=900, genes=300, lineages=3, seed=0)
    write_gene_lists(adata.var, snakemake.output.gene_sets, snakemake.output.transcription_factors)
    write_h5ad(adata, snakemake.output.counts)
