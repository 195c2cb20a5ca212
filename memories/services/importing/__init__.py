"""Bringing records into the pool in bulk. No text of the pool is lost, and none erased returns."""
