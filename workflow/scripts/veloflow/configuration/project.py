"""A config and its sample sheet, joined into data sets."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from veloflow.configuration.paths import OWN_CONFIGS, Finder, clashes, folder_name
from veloflow.configuration.samples import read_samples
from veloflow.configuration.schema import map_paths, read_schemas, take_out_mistakes, with_defaults
from veloflow.configuration.syntax import slips
from veloflow.errors import did_you_mean

type Settings = dict[str, Any]


@dataclass
class Project:
    """Data sets and samples go by their folder names; `label` holds each as the user wrote it."""

    config: Settings
    datasets: dict[str, Settings]
    samples: pd.DataFrame
    problems: list[str]

    def settings(self, section: str, dataset: str | None = None) -> Any:
        """A section of the config, overridden key by key by the data set's own."""
        common = self.config.get(section)
        own = self.datasets.get(dataset or "", {}).get(section, common)
        return common | own if isinstance(common, dict) and isinstance(own, dict) else own

    def samples_of(self, dataset: str) -> list[Any]:
        """The first row of each of a data set's samples."""
        rows = self.samples[self.samples["dataset"] == dataset]
        return rows.drop_duplicates("sample").to_dict("records")


def load_project(
    given: Settings, *, schemas: Path, config_files: Sequence[Path | str], demo: Path
) -> Project:
    """What is right in a config and its sheet, with a list of all that is wrong.

    A config that names no data is laid over the working folder's own, or else over the demo's.
    """
    base = None
    if "datasets" not in given and "samples" not in given:
        base = next((Path(own) for own in OWN_CONFIGS if Path(own).exists()), demo)
        config_files = [*config_files, base]
    typed = dict.fromkeys(Path(file) for file in config_files if Path(file).suffix != ".json")
    if problems := [slip for path in typed for slip in slips(path)]:
        return Project({}, {}, pd.DataFrame(), problems)
    if base:
        given = (yaml.safe_load(base.read_bytes()) or {}) | given
    schema, row_schema = read_schemas(schemas)
    config = json.loads(json.dumps(given, default=str))  # A copy whose keys are all text.
    problems = take_out_mistakes(config, schema)
    folders = [Path(file).parent for file in config_files]
    find = Finder([*folders, *(folder.parent for folder in folders if folder.name == "config")])
    config = with_defaults(map_paths(config, schema, find), schema)
    problems += find.problems
    samples = pd.DataFrame(columns=list(row_schema["properties"]))
    if config["samples"] and Path(config["samples"]).exists():
        samples, sheet_problems = read_samples(config["samples"], row_schema)
        problems += sheet_problems
    return _join(config, samples, problems)


def _join(config: Settings, sheet: pd.DataFrame, problems: list[str]) -> Project:
    named = {name: entry or {} for name, entry in config["datasets"].items()}
    named = named or {name: {} for name in sheet["dataset"]}
    complete = not problems
    if complete and not named:
        problems.append("The config names no data set. Add one under `datasets`.")
    problems += [
        f"{config['samples']}: the config has no data set {name!r}. {did_you_mean(name, named)}"
        for name in sheet["dataset"].unique()
        if name and name not in named
    ]
    datasets, rows = [], []
    for name, entry in named.items():
        own = sheet[sheet["dataset"] == name].to_dict("records")
        if own and entry.get("counts"):
            problems.append(f"Data set {name!r} has both `counts` and sheet rows. Remove one.")
        elif isinstance(entry.get("counts"), list):
            own = _rows_for_files(entry.pop("counts"), problems)
        elif complete and not own and not entry.get("counts"):
            problems.append(
                f"Data set {name!r} has no data. Give it `counts`, or rows in the sheet that "
                "`samples` names."
            )
        if entry.get("per_sample") and entry.get("counts"):
            problems.append(
                f"Data set {name!r}: `per_sample` needs a file for each sample. "
                "List them under `counts` or in the sample sheet."
            )
        parts: dict[str, list[Any]] = {} if own else {name: []}
        for row in own:
            label = f"{name}_{row['sample']}" if entry.get("per_sample") else name
            parts.setdefault(label, []).append(row)
        for label, part in parts.items():
            datasets.append(entry | {"label": label})
            rows += [row | {"dataset": folder_name(label), "label": row["sample"]} for row in part]
    labels = [entry["label"] for entry in datasets]
    problems += clashes("data set", labels)
    problems += [
        f"Two data sets are named {x!r}. Rename one." for x in labels if labels.count(x) > 1
    ]
    samples = pd.DataFrame(rows, columns=[*sheet.columns, "label"], dtype=str).fillna("")
    samples["sample"] = samples["sample"].map(folder_name)
    config["datasets"] = {folder_name(entry["label"]): entry for entry in datasets}
    return Project(config, config["datasets"], samples, problems)


def _rows_for_files(files: list[str], problems: list[str]) -> list[Any]:
    """Each file of a list is a sample, named after the file."""
    names = [Path(file).stem for file in files]
    if len({folder_name(name).casefold() for name in names}) < len(names):
        problems.append(
            f"The files {', '.join(files)} share a name, so it cannot tell the samples apart. "
            "List them in a sample sheet."
        )
    return [{"sample": name, "counts": file} for name, file in zip(names, files, strict=True)]
