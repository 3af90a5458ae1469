"""Training recipes, baseline gains and shipped policies."""
