"""What enters a conversation: the opening, the snapshot queue and web recall."""
