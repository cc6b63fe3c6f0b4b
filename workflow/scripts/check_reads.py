from job import job

with job(snakemake):
    from veloflow.files import write_json
    from veloflow.reads.routes import Route

    route = Route(**snakemake.params.route)
    write_json(route.check(snakemake.params.index_is_prebuilt), snakemake.output.facts)
