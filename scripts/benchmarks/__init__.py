"""The benchmarks that `bench.py` runs. Each returns rows of the table in docs/speed.md."""
