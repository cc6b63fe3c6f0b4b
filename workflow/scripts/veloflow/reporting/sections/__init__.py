"""One module per section of the report: each turns the results into blocks."""
