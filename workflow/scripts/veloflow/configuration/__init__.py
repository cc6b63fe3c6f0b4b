"""The config file and sample sheet: checked, completed with defaults, and joined."""
