"""Taking the pool out, a batch at a time, as it stood at one moment."""
