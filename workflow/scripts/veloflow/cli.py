"""The `veloflow` command."""

import argparse
import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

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
    commands.add_parser("demo", add_help=False, help="run the demo; takes Snakemake's options")
    commands.add_parser("run", add_help=False, help="run the workflow; takes Snakemake's options")
    arguments, options = parser.parse_known_args()
    if arguments.command == "init":
        start_project(parser.parse_args().folder)
    elif arguments.command == "demo":
        run_snakemake(["--configfile", str(ROOT / "config/config.yaml")], options)
    else:
        place = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        place.add_argument("--directory", "-d", type=Path, default=Path())
        folder = place.parse_known_args(options)[0].directory
        configured = any(
            option.startswith(("--config", "-C", "-h", "--help")) for option in options
        )
        if not configured and not any((folder / name).exists() for name in OWN_CONFIGS):
            sys.exit(f"No config.yaml in {folder.resolve()}. Run `veloflow init` there first.")
        run_snakemake([], options)


def start_project(folder: Path) -> None:
    templates = sorted((ROOT / "config/template").iterdir())
    for template in templates:
        if (folder / template.name).exists():
            sys.exit(f"{folder / template.name} exists already. Move it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for template in templates:
        shutil.copyfile(template, folder / template.name)
    print(f"Edit {folder / 'config.yaml'}. Then, in that folder: veloflow run check; veloflow run")


def run_snakemake(config: list[str], options: list[str]) -> NoReturn:
    """The user's options come last, so they win. A profile is found by its name."""
    for position, option in enumerate(options[1:], 1):
        bundled = ROOT / "profiles" / option
        if options[position - 1] == "--profile" and not Path(option).exists() and bundled.is_dir():
            options[position] = str(bundled)
    cores = [] if any(o.startswith("--profile") for o in options) else ["--cores", "all"]
    # Rules call programs such as kb, which stand beside this Python even where it is not on PATH.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    snakemake = [sys.executable, "-m", "snakemake", *config, "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *cores, *options])


if __name__ == "__main__":
    main()
