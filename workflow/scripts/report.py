from job import job

with job(snakemake):
    from pathlib import Path

    from veloflow import fields
    from veloflow.figures.tables import TEXT_COLUMNS, cell_table
    from veloflow.files import read_json, read_table, write_json
    from veloflow.h5ad import read_h5ad
    from veloflow.reporting.results import Results, read_sample
    from veloflow.reporting.summary import summarise
    from veloflow.reporting.writing import write_report

    given, params = snakemake.input, snakemake.params
    adata = read_h5ad(given.velocity)
    fields.record(adata).update(verdict=read_json(given.verdict), fates=read_json(given.fates))
    results = Results(
        params.label,
        adata,
        read_sample(adata, given.velocity, given.expression),
        {Path(path).stem: read_table(path, text=TEXT_COLUMNS) for path in given.tables},
        genes=params.genes,
        other_methods={Path(p).parent.name: cell_table(read_h5ad(p)) for p in given.other_methods},
        read_samples=[read_json(path) for path in given.read_samples],
        left_out=params.left_out,
        settings=params.settings,
    )
    write_report(results, snakemake.output.page)
    write_json(summarise(results), snakemake.output.summary)
