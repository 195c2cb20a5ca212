"""Import and export. Readers turn each format into plain records, and one writer stores them."""
