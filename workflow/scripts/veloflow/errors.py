"""The error for mistakes that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The message names the file or setting, the cause and the cure. It needs no traceback."""


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists some where none is near."""
    by_lower_case = {str(option).lower(): str(option) for option in valid}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    return f"Found: {', '.join(map(repr, list(by_lower_case.values())[:20])) or 'none'}."


def require_cell_types(names: Iterable[object], known: Iterable[str], setting: str) -> None:
    known = list(known)
    unknown = [name for name in dict.fromkeys(map(str, names)) if name not in known]
    if unknown:
        raise InputError(
            " ".join(
                f"{setting}: there is no cell type {name!r}. {did_you_mean(name, known)}"
                for name in unknown
            )
        )
