"""What every rule's script does around its own work."""

import errno
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from veloflow import messages, provenance
from veloflow.errors import InputError

THREAD_POOLS = ("OMP", "MKL", "OPENBLAS", "NUMBA", "RAYON")


@contextmanager
def job(snakemake: Any, *, record: bool = True) -> Iterator[None]:
    """Keep to the job's threads, write its log and provenance, and word its failure.

    Import numerical libraries inside the block: they size their thread pools on import. A quick
    check passes `record=False`, since the record reads every input to its end.
    """
    for pool in THREAD_POOLS:
        os.environ[f"{pool}_NUM_THREADS"] = str(snakemake.threads)
    # Without this, importing PETSc makes OpenMPI listen on every network interface.
    os.environ["OMPI_MCA_btl"] = "self"  # noqa: SIM112
    # Imports make a million lasting objects, which the collector would walk again and again.
    gc.set_threshold(100_000)
    name = " ".join([snakemake.rule, *snakemake.wildcards])
    logger = _start_log(snakemake.log[0], name)
    try:
        yield
        if record:
            provenance.write_record(
                rule=snakemake.rule,
                inputs=list(snakemake.input),
                outputs=list(snakemake.output),
                settings=dict(snakemake.params.items()),
                seed=snakemake.config["seed"],
                threads=snakemake.threads,
            )
    except Exception as error:
        message = _plain(error)
        if message is None:
            logger.debug("The job failed.", exc_info=True)
            message = f"{name} failed with {error!r}. The details are in {snakemake.log[0]}."
        logger.error(message)
        messages.leave(message)
        sys.exit(1)
    gc.freeze()  # It would walk them once more at the exit.


def _plain(error: Exception) -> str | None:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"There is no room to write in {Path.cwd()}. Free some space and run again."
    return None


def _start_log(path: str, name: str) -> logging.Logger:
    """All output goes to the log, that of other programs too. Progress also goes on screen."""
    screen = logging.StreamHandler(os.fdopen(os.dup(2), "w"))
    screen.setLevel(logging.INFO)
    screen.setFormatter(logging.Formatter("[%(job)s] %(message)s", defaults={"job": name}))
    with Path(path).open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    file = logging.StreamHandler()
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logger = logging.getLogger("veloflow")
    logger.setLevel(logging.DEBUG)
    logger.handlers = [screen, file]
    logger.propagate = False
    return logger
