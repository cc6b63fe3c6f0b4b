# Makes the library importable, also when the workflow is a module loaded by URL.

import sys
from pathlib import Path

from snakemake.sourcecache import LocalSourceFile


def sources():
    """The workflow folder on this machine. A web server lists no folders, hence the list."""
    if isinstance(workflow.current_basedir, LocalSourceFile):
        return Path(str(workflow.current_basedir)).parent
    listing = Path(workflow.source_path("../sources.txt")).resolve()
    for name in listing.read_text().splitlines():
        workflow.source_path(f"../{name}")
    return listing.parent


SOURCES = sources()
sys.path.insert(0, str(SOURCES / "scripts"))

from veloflow import messages, provenance


def code(*names):
    """A digest of these library packages or modules and all they import, for `params:`."""
    return provenance.code_digest(SOURCES / "scripts" / "veloflow", names)
