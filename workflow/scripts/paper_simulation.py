from job import job

with job(snakemake):
    from veloflow.h5ad import write_h5ad
    from veloflow.paper.time_dependent import simulate
    from veloflow.simulation.gene_lists import write_gene_lists

    output, seed = snakemake.output, snakemake.params.seed
    adata = simulate(seed)
    write_h5ad(adata, output.counts)
    write_gene_lists(adata.var.assign(true_lineage=""), output.gene_sets, output.factors, seed)
