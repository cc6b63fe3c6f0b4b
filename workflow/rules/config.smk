# Loads and checks the config and sample sheet, and hands settings to the rules.

from veloflow.configuration.project import load_project
from veloflow.configuration.expectations import (
    expectations,
    files_to_inspect,
    problems_in_files,
)

PROJECT = load_project(
    config,
    schemas=SOURCES / "schemas",
    config_files=workflow.overwrite_configfiles or [],
    demo=SOURCES.parent / "config" / "config.yaml",
)
if PROJECT.problems:
    sys.exit(messages.listing(PROJECT.problems + problems_in_files(PROJECT)))

config = PROJECT.config
DATASETS = PROJECT.datasets
METHODS = config["methods"]
SAMPLES = PROJECT.samples
ON_CLUSTER = workflow.remote_exec or workflow.non_local_exec


def settings(section):
    """For `params:`: a config section, overridden key by key by the job's data set."""
    return lambda wildcards: PROJECT.settings(section, wildcards.get("dataset"))


def expected_of(wildcards):
    return expectations(PROJECT, wildcards.dataset, ON_CLUSTER)


def dataset(key, default=None):
    """For `params:` or `input:`: one entry of the job's data set."""

    def entry(wildcards):
        value = DATASETS[wildcards.dataset].get(key)
        return default if value is None else value

    return entry
