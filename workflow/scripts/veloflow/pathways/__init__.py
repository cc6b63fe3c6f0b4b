"""Pathways that are enriched among the top drivers."""

from veloflow.pathways.analysis import enrichment

__all__ = ["enrichment"]
