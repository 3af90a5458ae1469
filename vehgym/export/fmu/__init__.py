"""FMI 2.0 co-simulation: the compiled core behind a thin C shim."""
