"""Task definitions: scenario ranges and reward weights."""
