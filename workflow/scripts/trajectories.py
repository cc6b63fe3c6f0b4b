from job import job

with job(snakemake):
    from veloflow.fields import record
    from veloflow.files import write_table
    from veloflow.h5ad import read_h5ad
    from veloflow.lineages import trajectories

    adata = read_h5ad(snakemake.input.velocity)
    trajectories(adata, seed=snakemake.params.seed, **snakemake.params.settings)
    for name, path in snakemake.output.items():
        write_table(record(adata)[name], path)
