from job import job

with job(snakemake):
    from veloflow.fields import record
    from veloflow.files import write_table
    from veloflow.h5ad import read_h5ad
    from veloflow.scoring.checks import check_direction
    from veloflow.scoring.measures import scores

    adata = read_h5ad(snakemake.input.velocity, layers=["Ms", "Mu", "velocity"])
    scores(adata, transitions=snakemake.params.transitions, check_names=False)
    check_direction(adata, **snakemake.params.checks)
    for name, path in snakemake.output.items():
        write_table(record(adata)[name], path)
