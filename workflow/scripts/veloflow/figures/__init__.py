"""Panels that draw one table on one matplotlib axes. The report and the papers share them."""
