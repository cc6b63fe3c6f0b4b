"""Writes the files that follow from others: config/README.md and workflow/sources.txt.

With --check, it only says whether they are up to date.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from veloflow.configuration.schema import Schema, read_schemas

ROOT = Path(__file__).resolve().parents[1]
INTRODUCTION = """\
# Settings

A config needs only its data sets. `veloflow init` writes a commented one, and
[Your own data](../docs/your-data.md) has examples.

```yaml
datasets:
  pancreas:
    counts: pancreas.h5ad
    species: mouse
    cell_type: clusters
    preprocess: {genes: 3000}   # for this data set only
methods: [deepvelo_oriented, scvelo_stochastic]
preprocess: {min_genes: 200}    # for all data sets
```

- `device`, `embedding` and each section below may stand at the top level, or in a data set, where
  they override key by key.
- A relative path starts at the working folder (`--directory`), or else at the file that names it.
- Unknown keys and wrong values are refused before any job starts. The target `check` also reads
  your files.

This page is written from `workflow/schemas/` by `./run python .ci/generate.py`.
"""


def settings_page() -> str:
    config, samples = read_schemas(ROOT / "workflow/schemas")
    top = config["properties"]
    dataset = top["datasets"]["additionalProperties"]["properties"]
    sections = {name: part for name, part in top.items() if "properties" in part}
    parts = [
        INTRODUCTION,
        _table("Top level", "", {k: v for k, v in top.items() if k not in sections}),
        _table("A data set", "", {k: v for k, v in dataset.items() if v is not top.get(k)}),
        _table("The sample sheet", samples["description"], samples["properties"], "Column"),
        *(
            _table(f"`{name}`", part.get("description", ""), part["properties"])
            for name, part in sections.items()
        ),
    ]
    return "\n".join(parts)


def _table(title: str, about: str, settings: dict[str, Schema], kind: str = "Setting") -> str:
    lines = [f"## {title}", "", *([about, ""] if about else [])]
    lines += [f"| {kind} | Default | Meaning |", "|---|---|---|", *_rows(settings)]
    return "\n".join(lines) + "\n"


def _rows(settings: dict[str, Schema], prefix: str = "") -> Iterator[str]:
    for name, setting in settings.items():
        default = setting.get("default")
        shown = "" if default in (None, [], {}) else f"`{json.dumps(default)}`".replace('"', "")
        meaning = " ".join(setting.get("description", "").split()).replace("|", r"\|")
        choices = [c for c in setting.get("items", setting).get("enum", []) if c is not None]
        if not all(str(choice) in meaning for choice in choices):
            meaning += f" Choices: {', '.join(f'`{choice}`' for choice in choices)}."
        yield f"| `{prefix}{name}` | {shown} | {meaning} |"
        yield from _rows(setting.get("properties", {}), f"{prefix}{name}.")


def source_list() -> str:
    """What a workflow loaded by URL must fetch besides the files that Snakemake finds itself."""
    workflow = ROOT / "workflow"
    files = [*workflow.glob("schemas/*"), *workflow.glob("scripts/veloflow/**/[!.]*")]
    names = sorted(
        str(file.relative_to(workflow))
        for file in files
        if file.is_file() and "__pycache__" not in file.parts
    )
    return "\n".join(
        ["../config/config.yaml", "../config/samples.tsv", "scripts/job.py", *names, ""]
    )


if __name__ == "__main__":
    for name, text in {
        "config/README.md": settings_page(),
        "workflow/sources.txt": source_list(),
    }.items():
        if "--check" not in sys.argv:
            (ROOT / name).write_text(text, "utf-8")
        elif (ROOT / name).read_text("utf-8") != text:
            sys.exit(f"{name} is out of date. Run: ./run python .ci/generate.py")
