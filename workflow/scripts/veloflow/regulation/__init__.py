"""Which transcription factors drive which genes along each trajectory."""

from veloflow.regulation.stage import regulators

__all__ = ["regulators"]
