"""The config file and sample sheet: checked, completed with defaults, and joined."""

from veloflow.configuration.project import Project, load_project

__all__ = ["Project", "load_project"]
