def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is measured."""
    print(_line(header), _line("---" for _ in header), sep="\n", flush=True)
    for row in rows:
        print(_line(row), flush=True)
    print(flush=True)


def _line(cells):
    return f"| {' | '.join(map(str, cells))} |"


def ms(value):
    return f"{value:.1f} ms" if value < 100 else f"{value:,.0f} ms"


def against(shown, *, met):
    return shown if met else f"{shown} (**missed**)"
