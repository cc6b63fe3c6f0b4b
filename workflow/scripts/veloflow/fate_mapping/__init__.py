"""Terminal states, and each cell's chance of reaching them."""

from veloflow.fate_mapping.mapping import fate_table, fates

__all__ = ["fate_table", "fates"]
