"""RNA velocity from counts to report. Each stage is one function that works on an AnnData."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, since a rule's environment holds only its own stage's dependencies.
_HOMES = {
    "read_counts": "counts",
    "preprocess": "preprocessing",
    "velocity": "estimation",
    "rates": "kinetics.models",
    "verdict": "trust.summary",
    "project": "flow",
    "scores": "scoring.measures",
    "trajectories": "lineages",
    "vetra": "lineages",
    "branches": "lineages",
    "regulators": "regulation",
    "fates": "fate_mapping",
    "drivers": "driver_genes",
    "enrichment": "pathways",
    "check_direction": "scoring.checks",
    "cell_cycle": "scoring.cell_cycle",
    "compare_methods": "comparison",
    "report": "reporting.writing",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'veloflow' has no attribute {name!r}")
    return getattr(import_module(f"veloflow.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
