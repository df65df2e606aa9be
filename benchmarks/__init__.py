"""Measurements. `python -m benchmarks` times every feature beside its peer (docs/benchmarks.md)."""
