"""Typed, validated descriptions of vehicles and roads."""
