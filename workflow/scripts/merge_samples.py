from job import job

with job(snakemake):
    from veloflow.counts import merge_samples, read_counts
    from veloflow.h5ad import write_h5ad

    samples = {
        name: read_counts(path, nuclei=snakemake.params.nuclei)
        for name, path in zip(snakemake.params.samples, snakemake.input.counts, strict=True)
    }
    write_h5ad(merge_samples(samples), snakemake.output.counts)
