# What a job asks of a scheduler: more for a larger input, and more on each retry.

from math import ceil
from shutil import which

from veloflow.memory import BYTES_PER_KEPT_VALUE


def memory(base, per_input_mb=0):
    return lambda wildcards, input, attempt: ceil(
        attempt * (base + per_input_mb * input.size_mb)
    )


def method_memory(wildcards, input, attempt):
    """The input holds at least Ms and Mu, which have 8 bytes a value."""
    per_value = BYTES_PER_KEPT_VALUE[wildcards.method]
    return memory(base=2000, per_input_mb=per_value / 8)(wildcards, input, attempt)


def minutes(base, per_input_gb=0):
    return lambda wildcards, input, attempt: ceil(
        attempt * (base + per_input_gb * input.size_mb / 1024)
    )


def gpus(wildcards):
    """A scheduler is asked for a GPU only with `device: cuda`."""
    return int(PROJECT.settings("device", wildcards.get("dataset")) == "cuda")


def training_environment():
    """The CUDA build of PyTorch is several GB, so it is installed only where it can be used."""
    devices = {PROJECT.settings("device", name) for name in DATASETS}
    found = "auto" in devices and not ON_CLUSTER and which("nvidia-smi")
    cuda = "cuda" in devices or found
    return f"../../envs/velocity{'_gpu' if cuda else ''}.yaml"
