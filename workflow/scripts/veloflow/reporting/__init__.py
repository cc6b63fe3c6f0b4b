"""One self-contained page per data set, and a page that compares the data sets."""
