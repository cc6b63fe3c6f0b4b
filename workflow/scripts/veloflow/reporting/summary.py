"""What the page of all data sets shows of one."""

from typing import Any

from veloflow import fields
from veloflow.figures import maps
from veloflow.figures.style import grid, style
from veloflow.reporting.blocks import picture
from veloflow.reporting.results import Results
from veloflow.reporting.sections.overview import facts


def summarise(results: Results) -> dict[str, Any]:
    with style():
        figure, (ax,) = grid(1, 1, (3.6, 2.9))
        maps.stream_map(ax, results.cells, results.colours, names=False)
        thumbnail = picture("", "", figure).source
    tables = results.tables
    scores = tables["scores"].dropna(subset="value")
    return {
        "name": results.name,
        "trust": results.trust,
        "facts": facts(results),
        "picture": thumbnail,
        "numbers": {
            "cells": results.adata.n_obs,
            "genes": results.adata.n_vars,
            "unspliced share": fields.unspliced_share(results.adata),
            "trajectories": tables["trajectories"]["trajectory"].nunique(),
            "pathways": len(tables["enrichment"]) if "enrichment" in tables else None,
            "fates": ", ".join(results.fates.columns),
        },
        "scores": scores[scores["group"] == "all"].to_dict("records"),
    }
