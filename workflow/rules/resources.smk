"""What a job asks of a scheduler: more for a larger input, and more on each retry."""

from math import ceil


def memory(base, per_input_mb=0):
    return lambda wildcards, input, attempt: ceil(
        attempt * (base + per_input_mb * input.size_mb)
    )


def minutes(base, per_input_gb=0):
    return lambda wildcards, input, attempt: ceil(
        attempt * (base + per_input_gb * input.size_mb / 1024)
    )
