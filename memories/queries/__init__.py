"""Named reads, in the shapes that the API gives them."""
