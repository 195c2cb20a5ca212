"""Recall on the web: the facts that are added to a prompt."""
