"""The parts of the `weighted` and `default` systems: a learned weighting, signals and fusion."""
