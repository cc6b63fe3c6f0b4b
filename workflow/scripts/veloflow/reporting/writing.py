"""The report of one data set."""

import logging
from collections.abc import Sequence

import pandas as pd
from anndata import AnnData

from veloflow import fields
from veloflow.errors import InputError, did_you_mean
from veloflow.figures.style import style
from veloflow.files import PathLike
from veloflow.reporting.page import write_page
from veloflow.reporting.results import Results, sample_rows
from veloflow.reporting.sections import genes as gene_sections
from veloflow.reporting.sections import methods, overview, paths, pathways, quality, scores

logger = logging.getLogger(__name__)

TABLES = [
    "ledger",
    "scores",
    "score_tests",
    "checks",
    "cell_cycle",
    "trajectories",
    "trajectory_summary",
    "trajectory_curves",
    "branches",
    "fates",
    "drivers",
    "regulators",
    "enrichment",
    "enrichment_map",
    "gene_set_overlap",
    "branch_drivers",
    "branch_enrichment",
    "branch_enrichment_map",
    "overlaps",
    "marker_ranks",
    "pathway_classes",
    "tests",
]


def report(
    adata: AnnData,
    path: PathLike,
    *,
    name: str = "RNA velocity",
    genes: Sequence[str] = (),
    **tables: pd.DataFrame,
) -> None:
    """Write one self-contained HTML page on everything that has been run on `adata`.

    It needs `veloflow.velocity`, and says which later stages were left out. `genes` get phase
    portraits beside the top drivers. A table given by the name of the workflow's file, as in
    `drivers=table`, is shown in place of the one in `adata`. Writes nothing to `adata`.
    """
    fields.require(adata, "method", "velocity")
    for unknown in sorted(tables.keys() - TABLES):
        raise InputError(f"The report has no table {unknown!r}. {did_you_mean(unknown, TABLES)}")
    record = fields.record(adata)
    # The record's ledger holds only the losses; the report makes the whole account from it.
    kept = {key: record.get(key) for key in TABLES if key != "ledger"}
    results = Results(
        name,
        adata,
        adata[sample_rows(adata)].copy(),
        {key: value for key, value in kept.items() if isinstance(value, pd.DataFrame)} | tables,
        genes=[genes] if isinstance(genes, str) else genes,
        settings=record.get("settings", {}),
    )
    write_report(results, path)


def write_report(results: Results, path: PathLike) -> None:
    logger.info("Drawing the report")
    with style():
        opening = overview.opening(results)
        sections = [
            overview.direction(results),
            quality.quality(results),
            scores.scores(results),
            paths.trajectories(results),
            paths.fates(results),
            gene_sections.drivers(results),
            gene_sections.regulators(results),
            pathways.pathways(results),
            *pathways.comparison(results),
            methods.methods(results),
        ]
    heading = {"title": results.name, "facts": overview.facts(results)}
    verdict = overview.verdict(results)
    write_page("report.html", path, **heading, verdict=verdict, opening=opening, sections=sections)
