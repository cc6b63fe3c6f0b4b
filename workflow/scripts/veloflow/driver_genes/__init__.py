"""Genes whose expression rises with a fate, or along a branch."""

from veloflow.driver_genes.ranking import drivers, top_drivers

__all__ = ["drivers", "top_drivers"]
