import json
from pathlib import Path

from job import job

with job(snakemake):
    from veloflow.reporting.index import write_index

    paths = map(Path, snakemake.input.summaries)
    summaries = {path.parent.name: json.loads(path.read_text("utf-8")) for path in paths}
    write_index(summaries, snakemake.output.page)
