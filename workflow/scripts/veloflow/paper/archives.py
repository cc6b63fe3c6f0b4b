"""Checking the papers' downloads, and taking one data set out of an archive."""

import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath

import h5py

from veloflow.errors import InputError
from veloflow.files import PathLike, replacing


def check_download(path: Path) -> None:
    """Neither paper publishes checksums, so at least the kind of file must be right."""
    right = tarfile.is_tarfile(path) if path.name.endswith(".tar.gz") else h5py.is_hdf5(path)
    if not right:
        raise InputError(
            f"What came for {path.name.removeprefix('.partial.')} is another kind of file. "
            "Check its address under `paper.downloads`."
        )


def unpack(archive: PathLike, path: PathLike, *, member: str | None, labels: str) -> None:
    """Save as `path` the archive's h5ad file of this name, or else the first with the column.

    Only that file's bytes are written, so no name in the archive decides where anything lands.
    """
    try:
        with tarfile.open(archive, "r|gz") as stream, replacing(path) as partial:
            for entry in stream:
                name = PurePosixPath(entry.name)
                # macOS adds a hidden twin of each file to an archive.
                if not entry.isfile() or name.suffix != ".h5ad" or name.name.startswith("."):
                    continue
                if member in (None, name.name) and (content := stream.extractfile(entry)):
                    with partial.open("wb") as file:
                        shutil.copyfileobj(content, file)
                    if member or _has_column(partial, labels):
                        return
            raise InputError(
                f"{archive} holds no {member or f'h5ad file with the column {labels!r}'}. "
                f"Fetch the data set elsewhere and save it as {path}."
            )
    except (tarfile.TarError, zlib.error) as error:
        raise InputError(f"{archive} is damaged: {error}. Delete it and run again.") from error


def _has_column(path: Path, column: str) -> bool:
    with h5py.File(path) as file:
        return column in file["obs"]
