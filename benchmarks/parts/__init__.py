"""Each module here is a part of the benchmark, and is found by itself.

It has a `TITLE`, and a function `measure(bench)` that takes a `frame.Bench` and yields `rows.Row`s. It runs once for
each database, or for those that it names in `DATABASES`.
"""
