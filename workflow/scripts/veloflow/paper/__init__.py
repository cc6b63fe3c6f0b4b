"""The figures of the DeepVelo and VeTra papers, drawn from any data set."""
