from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

# Told the stage's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


def unseen(_stage: str, _done: int, _total: int) -> None:
    """Progress that nobody watches."""


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar on standard error for each stage that takes long enough to need one."""
    bars = {}
    with ExitStack() as current:

        def show(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                current.close()
                layout = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{remaining}]"
                bar = tqdm(desc=stage, total=total, delay=0.5, bar_format=layout)
                bars[stage] = current.enter_context(bar)
            bars[stage].update(done - bars[stage].n)

        yield show
