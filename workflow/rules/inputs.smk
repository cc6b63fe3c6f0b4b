"""Which files a data set starts from, and which it ends with."""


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


def final_results(name):
    tables = ["trajectories", "fates", "drivers"]
    if DATASETS[name].get("species") or config.get("transcription_factors"):
        tables.append("regulators")
    if DATASETS[name].get("species") or config.get("gene_sets"):
        tables.append("enrichment")
    return [
        loom_or_given_counts(name),
        *(f"results/{name}/{METHODS[0]}/{table}.tsv" for table in tables),
        *(
            f"results/{name}/{file}"
            for file in ("scores.tsv", "verdict.json", "ledger.tsv", "report.html")
        ),
    ]
