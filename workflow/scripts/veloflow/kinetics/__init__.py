"""The graph networks that give each cell and gene its own kinetic rates.

Apart from `models` and `scvelo_models`, this package takes and returns arrays, and needs only
torch, numpy, scipy and scikit-learn.
"""
