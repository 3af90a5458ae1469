"""Draws from a recording and nothing else."""
