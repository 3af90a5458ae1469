"""Compiled laws on plain numbers. They know nothing of tiles, tasks or files."""
