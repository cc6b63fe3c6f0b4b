from job import job

with job(snakemake):
    from veloflow.h5ad import write_h5ad
    from veloflow.paper.time_dependent import simulate

    write_h5ad(simulate(snakemake.params.seed), snakemake.output.counts)
