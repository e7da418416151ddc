"""A module for each layout of file. Each turns a `Source` into `Rows`, and complains about what it skips."""
