"""Each module runs by one command, from the project's root: `python -m benchmarks.NAME --help`."""
