from job import job

with job(snakemake):
    from veloflow.counts import merge_samples, read_counts
    from veloflow.h5ad import write_h5ad

    params = snakemake.params
    samples = {
        name: read_counts(path, nuclei=params.nuclei, barcodes=params.barcodes.get(name))
        for name, path in zip(params.samples, snakemake.input.counts, strict=True)
    }
    write_h5ad(merge_samples(samples), snakemake.output.counts)
