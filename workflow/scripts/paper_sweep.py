from job import job

with job(snakemake):
    from veloflow.counts import load_dataset
    from veloflow.files import write_table
    from veloflow.paper.sweep import sweep

    params = snakemake.params
    counts = load_dataset(
        snakemake.input.counts,
        snakemake.input.metadata,
        params.preprocessing["cell_type"],
        keep=[params.preprocessing["representation"]],
        nuclei=params.nuclei,
    )
    runs = sweep(
        counts,
        snakemake.wildcards.setting,
        params.steps,
        preprocessing=params.preprocessing,
        methods=params.methods,
        transitions=params.transitions,
    )
    write_table(runs, snakemake.output.table)
