"""Simulated data with known truth, for the demo, the tests and the benchmarks."""

from veloflow.simulation.counts import simulate

__all__ = ["simulate"]
