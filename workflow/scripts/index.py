from pathlib import Path

from job import job

with job(snakemake):
    from veloflow.files import read_json
    from veloflow.reporting.index import write_index

    paths = map(Path, snakemake.input.summaries)
    summaries = {path.parent.name: read_json(path) for path in paths}
    write_index(summaries, snakemake.output.page)
