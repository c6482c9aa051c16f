"""Speed and accuracy beside peers. Run all with `uv run python -m benchmarks`."""
