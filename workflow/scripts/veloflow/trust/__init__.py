"""How far to trust the arrows, judged without labels and without the training loss."""
