"""What made a result: digests of code and inputs, versions, settings and seed."""

import json
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import file_digest, sha256
from importlib import metadata
from pathlib import Path
from typing import Any

import veloflow

DIGESTS = Path(".snakemake/veloflow/digests")
_IMPORT = re.compile(
    r"^\s*(?:from veloflow([\w.]*) import (\([^)]*\)|.*)|import veloflow\.([\w.]+))", re.MULTILINE
)
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "umap": "umap-learn"}


def code_digest(library: Path, names: Iterable[str]) -> str:
    """One digest of the named packages or modules and of the library's files that they import."""
    pending = [file for name in names for file in _files_of(library, name)]
    seen = set()
    while pending:
        if (file := pending.pop()) not in seen:
            seen.add(file)
            pending += _imported_files(library, file)
    return sha256(b"".join(file.read_bytes() for file in sorted(seen))).hexdigest()[:16]


def _files_of(library: Path, name: str) -> list[Path]:
    path = library.joinpath(*name.split("."))
    if not path.is_dir():
        return [path.with_suffix(".py")]
    files = (file for file in path.rglob("[!.]*") if file.is_file())
    return [file for file in files if file.parent.name != "__pycache__"]


@cache
def _imported_files(library: Path, file: Path) -> list[Path]:
    def source(name: str) -> Path | None:
        path = library.joinpath(*name.split("."))
        return next((p for p in (path / "__init__.py", Path(f"{path}.py")) if p.is_file()), None)

    if file.suffix != ".py":
        return []
    found = []
    for package, members, module in _IMPORT.findall(file.read_text("utf-8")):
        found.append(source(module) if module else None)
        found += [source(f"{package}.{m}") or source(package) for m in re.findall(r"\w+", members)]
    # The top-level __init__ holds only the version and a table of names.
    return [path for path in found if path and path != library / "__init__.py"]


def input_digest(path: Path) -> str:
    """SHA-256 of a file, or of a folder's files. A large file is read once for all jobs."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = "".join(f"{input_digest(file)}  {file.relative_to(path)}\n" for file in files)
        return sha256(listing.encode()).hexdigest()
    status = path.stat()
    identity = f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    known = DIGESTS / sha256(identity.encode()).hexdigest()
    if known.exists() and len(digest := known.read_text()) == 64:
        return digest
    with path.open("rb") as file:
        digest = file_digest(file, "sha256").hexdigest()
    DIGESTS.mkdir(parents=True, exist_ok=True)
    known.write_text(digest)
    return digest


def versions() -> dict[str, str]:
    """Python, veloflow and the installed packages that this process has imported."""
    imported = {name.partition(".")[0] for name in sys.modules} - sys.stdlib_module_names
    found = {}
    for name in sorted(_DISTRIBUTIONS.get(name, name) for name in imported if name[:1].isalpha()):
        if distribution := next(iter(metadata.distributions(name=name)), None):
            found[name] = distribution.version
    return found | {"python": platform.python_version(), "veloflow": veloflow.__version__}


def write_record(*, inputs: Sequence[str], outputs: Sequence[str], **facts: Any) -> None:
    """Write `provenance/<name>.json` beside a job's first output."""
    if not outputs:
        return
    record = facts | {
        "outputs": [str(path) for path in outputs],
        "input_sha256": {str(path): input_digest(Path(path)) for path in inputs},
        "versions": versions(),
    }
    first = Path(outputs[0])
    path = first.parent / "provenance" / f"{first.name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record, indent=2, default=str) + "\n", "utf-8")
