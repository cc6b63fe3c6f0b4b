from job import job

with job(snakemake):
    from veloflow.files import read_table, write_table
    from veloflow.scoring.summary import score_tests, summarise

    methods = {
        method: {name: read_table(paths[n]) for name, paths in snakemake.input.items()}
        for n, method in enumerate(snakemake.params.methods)
    }
    write_table(summarise(methods), snakemake.output.scores)
    write_table(score_tests(methods), snakemake.output.tests)
