"""Fetching a file: retried, checked, and in place only once it is whole."""

import logging
import shutil
import time
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from veloflow import __version__
from veloflow.errors import InputError
from veloflow.files import PathLike, replacing

logger = logging.getLogger(__name__)

_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}


class _BadTransferError(Exception):
    """The server answered, but not with the whole file."""


def download(
    url: str,
    path: PathLike,
    *,
    check: Callable[[Path], object] | None = None,
    attempts: int = 5,
    pause: float = 1.0,
    timeout: float = 60.0,
) -> None:
    """Save `url` as `path`, or raise InputError and leave `path` as it was.

    The file must have the announced length, and must not be a web page.
    `check` gets the fetched file before it takes its place, and raises to reject it. The `pause`
    between attempts, in seconds, doubles each time.
    """
    if urlsplit(url).scheme not in ("http", "https"):
        raise InputError(f"Cannot download {url}: the address must start with https:// or http://.")
    for attempt in range(1, attempts + 1):
        try:
            with replacing(path) as partial:
                _fetch(url, partial, timeout)
                if check:
                    check(partial)
            return
        except (URLError, HTTPException, ConnectionError, TimeoutError, _BadTransferError) as error:
            final = attempt == attempts
            if isinstance(error, HTTPError):
                error.close()
                final |= error.code not in _WORTH_RETRYING
            if final:
                raise InputError(
                    f"Could not download {url}: {error}. Check the address and this machine's "
                    f"network, or fetch the file elsewhere and save it as {path}."
                ) from error
            logger.info("Attempt %d of %d at %s failed: %s", attempt, attempts, url, error)
            time.sleep(pause * 2 ** (attempt - 1))


def _fetch(url: str, path: Path, timeout: float) -> None:
    request = Request(url, headers={"User-Agent": f"veloflow/{__version__}"})
    with urlopen(request, timeout=timeout) as response, path.open("wb") as file:
        if response.status != HTTPStatus.OK:
            raise _BadTransferError(f"the server answered {response.status} without the file")
        if response.headers.get_content_type() == "text/html":
            raise _BadTransferError("a web page came in place of the file")
        shutil.copyfileobj(response, file)
        size, announced = file.tell(), response.headers["Content-Length"]
    if size == 0:
        raise _BadTransferError("the file is empty")
    if announced is not None and size != int(announced):
        raise _BadTransferError(f"{size} of {announced} bytes came")
