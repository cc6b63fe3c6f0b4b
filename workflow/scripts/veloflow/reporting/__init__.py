"""One self-contained page per data set, and a page that compares the data sets."""

from veloflow.reporting.writing import report

__all__ = ["report"]
