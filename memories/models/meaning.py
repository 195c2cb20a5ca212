"""What the search model has made of the pool."""
