"""Test rigs and analyses, on the same functions as the car."""
