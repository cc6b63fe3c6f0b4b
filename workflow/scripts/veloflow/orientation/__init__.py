"""Which neighbours lie ahead of a cell, read from how unspliced counts run before spliced ones."""

from veloflow.orientation.evidence import Evidence, gather_evidence
from veloflow.orientation.space import GeneSpace

__all__ = ["Evidence", "GeneSpace", "gather_evidence"]
