from collections.abc import Callable

# Told the stage's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


def unseen(_stage: str, _done: int, _total: int) -> None:
    """Progress that nobody watches."""
