"""How far to trust the arrows, judged without labels and without the training loss."""

from veloflow.trust.stage import assess

__all__ = ["assess"]
