"""Memory tags, as a model writes them."""


def tag(key, content, importance="called", **more):
    attributes = {"key": key, "importance": importance, **more}
    written = "".join(f' {name}="{value}"' for name, value in attributes.items() if value)
    return f"<DSM:memory_write{written}>{content}</DSM:memory_write>"
