"""From raw counts to smoothed layers, a neighbour graph, clusters and an embedding."""

from veloflow.preprocessing.stage import preprocess, smoothed_layers, split_off_expression

__all__ = ["preprocess", "smoothed_layers", "split_off_expression"]
