from job import job

with job(snakemake):
    from veloflow.files import write_json
    from veloflow.h5ad import read_h5ad
    from veloflow.trust.summary import verdict

    write_json(verdict(read_h5ad(snakemake.input.velocity)), snakemake.output.verdict)
