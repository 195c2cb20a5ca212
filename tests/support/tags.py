"""Memory tags, as a model writes them."""


def tag(key, content, importance="called"):
    named = f' key="{key}"' if key else ""
    return f'<DSM:memory_write{named} importance="{importance}">{content}</DSM:memory_write>'
