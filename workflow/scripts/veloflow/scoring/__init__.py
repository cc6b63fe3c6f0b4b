"""The DeepVelo paper's scores of a velocity estimate, and checks against what the user knows."""
