"""Taking turns to write, and telling when the database itself is at fault."""
