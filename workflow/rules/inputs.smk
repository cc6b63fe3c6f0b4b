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


def read_checks(name):
    return [
        f"results/{name}/samples/{row['sample']}/check.json"
        for row in PROJECT.samples_of(name)
        if not row["counts"]
    ]


def final_results(name):
    first = METHODS[0]
    files = ["check.json", "scores.tsv", "verdict.json", "ledger.tsv", "cell_cycle.tsv"]
    files += [f"{first}/{t}.tsv" for t in ("trajectories", "fates", "drivers", "checks")]
    if transcription_factors_of(name):
        files.append(f"{first}/regulators.tsv")
    if gene_sets_of(name):
        files.append(f"{first}/enrichment.tsv")
    if len(METHODS) > 1 and PROJECT.settings("comparison", name)["markers"]:
        files.append("comparison/tests.tsv")
    files.append("report.html")
    return [loom_or_given_counts(name), *(f"results/{name}/{file}" for file in files)]
