import re

from veloflow.errors import did_you_mean

PAPER = config["paper"]
COMPARED = [METHODS[0], *(name for name in METHODS[1:] if name in PAPER["compared"])]
NETWORKS = [name for name in COMPARED if name.startswith("deepvelo")]

# What each figure, and each data set's published values, read beside every velocity.h5ad.
PAPER_TABLES = {
    "deepvelo_2": ["{method}/cell_scores", "score_tests"],
    "deepvelo_3": ["{network}/rate_map"],
    "deepvelo_3_simulation": ["scores"],
    "deepvelo_4": ["{compared}/fates", "{compared}/drivers"],
    "deepvelo_5": [
        "comparison/overlaps",
        "comparison/marker_ranks",
        "comparison/pathway_classes",
        "comparison/tests",
        "{compared}/enrichment",
    ],
    "deepvelo_6": ["{method}/cell_scores", "score_tests", "scores"],
    "deepvelo_7": [
        "{compared}/branches",
        "{compared}/branch_enrichment",
        "{compared}/branch_enrichment_map",
    ],
    "deepvelo_s1": ["scores"],
    "deepvelo_s2": ["{method}/cell_scores"],
    "deepvelo_s3": ["kinetic_test"],
    "deepvelo_s8": [],
    "deepvelo_s19_s27": ["sweeps/{sweep}"],
    "vetra_1": ["{first}/published/trajectory_steps", "{first}/published/trajectories"],
    "vetra_2": [
        "{compared}/published/trajectories",
        "{first}/trajectories",
        "{first}/published/fates",
    ],
    "vetra_3": ["{compared}/published/regulators", "{first}/regulators"],
}
PUBLISHED_TABLES = {
    "dentate_gyrus": [],
    "hindbrain": ["scores", "{compared}/drivers", "{compared}/enrichment"],
    "pancreas": [
        "scores",
        "{first}/trajectory_summary",
        "{first}/regulators",
        "{first}/published/trajectory_summary",
        "{first}/published/regulators",
    ],
}
PUBLISHED = [name for name in PUBLISHED_TABLES if name in DATASETS]


def datasets_named(label):
    """The data set of this name, or those of its samples where each is fitted alone."""
    found = [
        name
        for name, entry in DATASETS.items()
        if entry["label"] == label
        or (entry.get("per_sample") and entry["label"].startswith(f"{label}_"))
    ]
    if not found:
        hint = did_you_mean(label, [entry["label"] for entry in DATASETS.values()])
        sys.exit(f"paper.figures names {label!r}, which is no data set. {hint}")
    return found


PAPER_FIGURES = {
    figure: [name for label in labels for name in datasets_named(label)]
    for figure, labels in PAPER["figures"].items()
    if labels
}


def paper_files(name, tables, velocities=True):
    choices = {"method": METHODS, "compared": COMPARED, "network": NETWORKS}
    choices |= {"first": METHODS[:1], "sweep": list(PAPER["sweeps"])}
    files = [f"{table}.tsv" for table in tables] + [
        "{method}/velocity.h5ad"
    ] * velocities
    return [f"results/{name}/{path}" for path in expand(files, **choices)]


def figure_inputs(wildcards):
    figure = wildcards.figure
    velocities = figure not in ("deepvelo_s3", "deepvelo_s19_s27")
    files = []
    for name in PAPER_FIGURES[figure]:
        files += paper_files(name, PAPER_TABLES[figure], velocities)
        files += [f"results/{name}/expression.h5ad"] * (figure == "deepvelo_4")
    return files


def paper_dataset(name):
    return {
        "name": DATASETS[name]["label"].replace("_", " "),
        "folder": f"results/{name}",
        "methods": METHODS,
        "compared": COMPARED,
        "genes": PROJECT.settings("report", name)["genes"],
        "sweeps": list(PAPER["sweeps"]),
    }


def paper_setting(key):
    return lambda wildcards: PROJECT.settings("paper", wildcards.dataset)[key]


def as_published(section, **changes):
    """For `params:`: a stage's settings with the published method. A change may be a function."""
    return lambda wildcards: settings(section)(wildcards) | {
        key: value(wildcards) if callable(value) else value
        for key, value in changes.items()
    }


def swept_preprocessing(wildcards):
    return settings("preprocess")(wildcards) | {
        "cell_type": dataset("cell_type")(wildcards),
        "embedding": settings("embedding")(wildcards),
        "seed": config["seed"],
    }


def swept_methods(wildcards):
    common = {"seed": config["seed"], "device": "cpu"}
    networks = ["deepvelo_oriented", "deepvelo"]
    return {method: settings(method)(wildcards) | common for method in networks}
