"""The admin pages for compression, which `memories.admin.merges` routes to."""
