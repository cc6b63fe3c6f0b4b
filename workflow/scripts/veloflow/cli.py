"""The `veloflow` command."""

import argparse
import os
import shutil
import sys
from itertools import pairwise
from pathlib import Path
from shlex import quote

import veloflow
from veloflow.configuration.paths import OWN_CONFIGS

PACKAGE = Path(__file__).resolve().parent
# An installed package carries the workflow inside it; in a checkout it is the other way round.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(prog="veloflow", description=veloflow.__doc__)
    parser.add_argument("--version", action="version", version=veloflow.__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a commented config and a sample sheet")
    init.add_argument("folder", nargs="?", type=Path, default=Path())
    for name, purpose in {
        "demo": "run the demo",
        "run": "run the project in this folder",
        "snakemake": "as run, but without a config it runs the demo",
    }.items():
        commands.add_parser(name, add_help=False, help=f"{purpose}; takes Snakemake's options")
    arguments, options = parser.parse_known_args()
    if arguments.command == "init":
        start_project(parser.parse_args().folder)
        return
    if arguments.command == "run":
        require_config(options)
    if " " in sys.executable:
        sys.exit(
            f"Snakemake cannot start {sys.executable}. Install veloflow in a path without spaces."
        )
    demo = ["--configfile", str(ROOT / "config/config.yaml")] * (arguments.command == "demo")
    # Rules call programs such as kb, which stand beside this Python even where it is not on PATH.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    snakemake = [sys.executable, "-m", "snakemake", *demo, "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *snakemake_options(options)])


def start_project(folder: Path) -> None:
    templates = sorted((ROOT / "config/template").iterdir())
    for template in templates:
        if (folder / template.name).exists():
            sys.exit(f"{folder / template.name} exists already. Move it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for template in templates:
        shutil.copyfile(template, folder / template.name)
    command = f"{'./run ' * ('VELOFLOW_RUN' in os.environ)}veloflow run -d {quote(str(folder))}"
    print(f"Edit {folder / 'config.yaml'}. Then check it and run it:\n{command} check\n{command}")


def require_config(options: list[str]) -> None:
    place = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    place.add_argument("--directory", "-d", type=Path, default=Path())
    folder = place.parse_known_args(options)[0].directory
    configured = any(option.startswith(("--config", "-C", "-h", "--help")) for option in options)
    if not configured and not any((folder / name).exists() for name in OWN_CONFIGS):
        sys.exit(f"No config.yaml in {folder.resolve()}. Run `veloflow init` there first.")


def snakemake_options(options: list[str]) -> list[str]:
    """The user's options, with profiles found by name and all cores unless they say otherwise.

    Snakemake would read the `all` of `--configfile my.yaml all` as a second config file, so such
    targets are moved.
    """
    targets, rest, in_config_files = [], [], False
    for previous, option in pairwise(["", *options]):
        in_config_files &= not option.startswith("-")
        if in_config_files and not option.endswith((".yaml", ".yml", ".json")):
            targets.append(option)
        elif previous == "--profile" and not Path(option).exists():
            bundled = ROOT / "profiles" / option
            rest.append(str(bundled) if bundled.is_dir() else option)
        else:
            rest.append(option)
        in_config_files |= previous in ("--configfile", "--configfiles")
    chosen = any(o.startswith(("--profile", "--executor", "--jobs", "-j")) for o in options)
    return [*([] if chosen else ["--cores", "all"]), *targets, *rest]


if __name__ == "__main__":
    main()
