"""Named reads, in the shapes that the public contract gives them."""
