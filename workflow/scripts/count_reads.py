from job import job

with job(snakemake):
    from veloflow.reads.routes import Route

    route = Route(**snakemake.params.route)
    sample = route.count(snakemake.output.scratch, snakemake.threads)
    sample.write(route.name, snakemake.output.counts, snakemake.output.quality)
