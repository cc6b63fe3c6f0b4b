"""What the config expects to find in a data set's files."""

from pathlib import Path
from typing import Any

from veloflow.configuration.project import Project


def expectations(project: Project, name: str, on_cluster: bool) -> dict[str, Any]:
    """The arguments of `veloflow.inspection.inspect_dataset`."""
    entry = project.datasets[name]
    samples = project.samples_of(name)
    preprocess, checks, fates, comparison = (
        project.settings(section, name)
        for section in ("preprocess", "checks", "fates", "comparison")
    )

    def listed(value: Any) -> list[Any]:
        return value if isinstance(value, list) else [] if value is None else [value]

    def own(key: str) -> list[str]:
        return listed(entry.get(key) or project.config[key])

    markers = [genes for genes in comparison["markers"].values() if isinstance(genes, str)]
    cell_types = {
        "transitions": [end for step in entry.get("transitions", []) for end in step],
        "preprocess.keep_cell_types": listed(preprocess["keep_cell_types"]),
        "fates.terminal_states": listed(fates["terminal_states"]),
        "checks.root": listed(checks["root"]),
    }
    space = preprocess["representation"]
    return {
        "counts": entry.get("counts") or {r["label"]: r["counts"] for r in samples if r["counts"]},
        "has_reads": any(not row["counts"] for row in samples),
        "metadata": listed(entry.get("metadata")),
        "cell_type": entry.get("cell_type"),
        # Cells that are typed by markers get their labels only later.
        "named_cell_types": {} if preprocess["markers"] else cell_types,
        "named_columns": {"checks.sampling_time": checks["sampling_time"]},
        "named_coordinates": {
            "embedding": project.settings("embedding", name),
            "preprocess.representation": None if space in ("pca", "harmony") else space,
        },
        "gene_sets": own("gene_sets"),
        "gene_lists": [*own("transcription_factors"), *markers],
        "kept": {"cells": preprocess["max_cells"], "genes": preprocess["genes"]},
        "methods": project.config["methods"],
        "memory_gb": project.config["memory_gb"] or (None if on_cluster else 0),
    }


def files_to_inspect(expected: dict[str, Any]) -> list[str]:
    counts = expected["counts"]
    return [
        *(counts.values() if isinstance(counts, dict) else [counts]),
        *(path for key in ("metadata", "gene_sets", "gene_lists") for path in expected[key]),
    ]


def problems_in_files(project: Project) -> list[str]:
    """For a run that a mistake in the config stops: what the files would have been refused for."""
    try:
        from veloflow.inspection import inspect_dataset
    except ModuleNotFoundError:
        return []  # With an environment per rule, Snakemake's own cannot read counts.
    problems = []
    for name in project.datasets:
        expected = expectations(project, name, on_cluster=True)
        missing = tuple(path for path in files_to_inspect(expected) if not Path(path).exists())
        if expected["counts"] or expected["has_reads"]:
            problems += [p for p in inspect_dataset(**expected)[1] if not p.startswith(missing)]
    return problems
