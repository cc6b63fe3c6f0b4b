from job import job

with job(snakemake):
    import anndata

    from veloflow.counts import write_loom

    write_loom(anndata.read_h5ad(snakemake.input.counts), snakemake.output.loom)
