"""The Gymnasium and Stable-Baselines3 interfaces, each written once for every task."""
