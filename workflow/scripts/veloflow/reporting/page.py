"""Turns sections into one HTML file that needs no other."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from veloflow import __version__
from veloflow.files import PathLike, replacing

_TEMPLATES = Path(__file__).with_name("templates")


def _plotly() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")


def write_page(template: str, path: PathLike, **content: Any) -> None:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(version=__version__, plotly=_plotly, **content)
    with replacing(path) as partial:
        partial.write_text(page, "utf-8")
