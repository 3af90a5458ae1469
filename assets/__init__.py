"""Vehicles, tires, sensors and surfaces."""
