"""Running controllers on seeded episodes, and comparing them."""
