"""Who gets in: tokens for programs, one-time links for the owner."""
