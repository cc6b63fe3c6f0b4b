"""Pathways that are enriched among the top drivers."""
