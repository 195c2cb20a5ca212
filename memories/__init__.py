"""Pools, entries and their history: the layer that every other package builds on."""
