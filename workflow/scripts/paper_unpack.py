from job import job

with job(snakemake):
    from veloflow.paper.archives import unpack

    wanted = {"member": snakemake.params.member, "labels": snakemake.params.labels}
    unpack(snakemake.input.archive, snakemake.output.counts, **wanted)
