"""The search model: fitting its judges, and timing it beside its peers."""
