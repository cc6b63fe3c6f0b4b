# Which files a data set starts from, and which it ends with.

import re
from types import SimpleNamespace

# An input of each data set's first jobs, so that they wait for the check. Once it exists, no rule
# makes it: Snakemake overlooks changed settings in all jobs downstream of a job that reruns, even
# through ancient(), and without ancient() each new check would retrain.
CHECKED = ancient("results/{dataset}/.checked")


def never_checked():
    names = [name for name in DATASETS if not Path(f"results/{name}/.checked").exists()]
    return "|".join(map(re.escape, names)) or "(?!)"


def counts_of(name):
    return DATASETS[name].get("counts") or f"results/{name}/counts.h5ad"


def counts_input(wildcards):
    """The user's own counts, or else those merged from the data set's samples."""
    return counts_of(wildcards.dataset)


def loom_or_given_counts(name):
    return DATASETS[name].get("counts") or f"results/{name}/counts.loom"


def sample_counts(wildcards):
    """One path per sample: the counts that the sheet names, or those made from its reads."""
    return [
        row["counts"]
        or f"results/{wildcards.dataset}/samples/{row['sample']}/counts.h5ad"
        for row in PROJECT.samples_of(wildcards.dataset)
    ]


def sample_barcodes(wildcards):
    """The lists of cells for ready counts. Those for reads are applied in counting."""
    rows = PROJECT.samples_of(wildcards.dataset)
    return {r["label"]: r["barcodes"] for r in rows if r["counts"] and r["barcodes"]}


def read_checks(name):
    return [
        f"results/{name}/samples/{sample}/check.json" for sample in read_samples(name)
    ]


def final_results(name):
    return [
        loom_or_given_counts(name),
        *reported_tables(SimpleNamespace(dataset=name)),
        f"results/{name}/report.html",
    ]
