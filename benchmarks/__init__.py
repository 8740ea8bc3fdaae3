"""Each module measures ratios side by side. Run one as `python -m benchmarks.NAME`."""
