def reported_tables(wildcards):
    name = wildcards.dataset
    branches = PROJECT.settings("branches", name)["enabled"]
    own = ["trajectories", "trajectory_summary", "trajectory_curves"]
    own += ["fates", "drivers", "checks"]
    if branches:
        own += ["branches", "branch_drivers"]
    if transcription_factors_of(name):
        own += ["regulators"]
    if gene_sets_of(name):
        own += ["enrichment", "enrichment_map", "gene_set_overlap"]
        own += ["branch_enrichment", "branch_enrichment_map"] if branches else []
    tables = ["ledger", "scores", "score_tests", "cell_cycle"]
    tables += [f"{METHODS[0]}/{table}" for table in own]
    if len(METHODS) > 1 and PROJECT.settings("comparison", name)["markers"]:
        compared = ["overlaps", "marker_ranks", "pathway_classes", "tests"]
        tables += [f"comparison/{table}" for table in compared]
    return [f"results/{name}/{table}.tsv" for table in tables]


def reported_samples(wildcards):
    folder = f"results/{wildcards.dataset}/samples"
    return [f"{folder}/{name}/qc.json" for name in read_samples(wildcards.dataset)]


def reported_settings(wildcards):
    stages = ["trajectories", "regulators", "drivers", "enrichment"]
    return {stage: PROJECT.settings(stage, wildcards.dataset) for stage in stages}


LEFT_OUT = {
    table: f"This stage was left out: it needs {lists}. Set the data set's species to human or "
    f"mouse, or name your own under {key}."
    for table, lists, key in [
        ("regulators", "a list of transcription factors", "transcription_factors"),
        ("enrichment", "gene sets", "gene_sets"),
    ]
}
