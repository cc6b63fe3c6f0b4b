"""Imports each rule's code with the Python of that rule's environment, and nothing else.

Takes the folder in which Snakemake made the environments. An import inside a function may belong
to another rule, so it need work in only one of the environments that load its module.
"""

import ast
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = ROOT / "workflow/scripts"
PROBE = """
import json, sys
sys.path.append(sys.argv[1])
failed = []
for statement in sys.argv[2:]:
    try:
        exec(statement)
    except ImportError as error:
        failed.append([statement, str(error)])
files = [m.__file__ for name, m in sys.modules.items() if name.startswith("veloflow")]
print(json.dumps([failed, files]))
"""


def imports_in(file: Path) -> set[str]:
    nodes = ast.walk(ast.parse(file.read_text()))
    return {ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}


def probe(python: Path, statements: set[str]) -> tuple[dict[str, str], list[Path]]:
    """The statements that fail, with the reason, and the library files that were loaded."""
    command = [str(python), "-I", "-c", PROBE, str(SCRIPTS), *sorted(statements)]
    printed = subprocess.check_output(command, text=True, env=os.environ | {"OMPI_MCA_btl": "self"})
    failed, files = json.loads(printed.splitlines()[-1])
    return dict(failed), [Path(file) for file in files]


def scripts_by_environment() -> dict[str, set[str]]:
    scripts = defaultdict(set)
    for rules in ROOT.glob("workflow/rules/*.smk"):
        for conda, script in re.findall(
            r'(?s)conda:\s+(\S+).*?scripts/(\w+.py)"', rules.read_text()
        ):
            chosen_by_device = conda == "training_environment()"
            for name in ["velocity", "velocity_gpu"] if chosen_by_device else [Path(conda).stem]:
                scripts[name].add(script)
    return scripts


def main(prefix: Path) -> None:
    made = {file.read_text(): file.with_suffix("") for file in prefix.glob("*.yaml")}
    problems, wanted, working = [], set(), set()
    for name, scripts in sorted(scripts_by_environment().items()):
        if not (folder := made.get((ROOT / f"envs/{name}.yaml").read_text())):
            problems.append(f"{name}: the environment was not made")
            continue
        python = folder / "bin/python"
        failed, files = probe(python, set().union(*(imports_in(SCRIPTS / s) for s in scripts)))
        problems += [f"{name}: {statement}: {reason}" for statement, reason in failed.items()]
        inner = {(file, statement) for file in files for statement in imports_in(file)}
        failed, _ = probe(python, {statement for _, statement in inner})
        wanted |= inner
        working |= {pair for pair in inner if pair[1] not in failed}
        print(f"{name}: {len(scripts)} scripts, {len(files)} library files")
    problems += [f"{file}: no environment can `{line}`" for file, line in wanted - working]
    sys.exit("\n".join(sorted(problems)) or 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
