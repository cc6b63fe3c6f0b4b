from job import job

with job(snakemake):
    from veloflow.files import read_table, write_table
    from veloflow.scoring.summary import compare_methods, summarise

    methods = {
        method: {name: read_table(paths[n]) for name, paths in snakemake.input.items()}
        for n, method in enumerate(snakemake.params.methods)
    }
    write_table(summarise(methods), snakemake.output.scores)
    write_table(compare_methods(methods), snakemake.output.tests)
