"""Open benchmarks, built from pinned public sources: `tdt data`."""
