"""Spliced and unspliced counts, from the files that users have to one clean AnnData."""

from veloflow.counts.dataset import load_dataset
from veloflow.counts.loom import write_loom
from veloflow.counts.merge import merge_samples
from veloflow.counts.reading import clean_counts, read_counts

__all__ = ["clean_counts", "load_dataset", "merge_samples", "read_counts", "write_loom"]
