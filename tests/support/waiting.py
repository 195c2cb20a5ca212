import time


def eventually(probe, seconds=30):
    """Return the first true result of `probe`. The deadline only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"Still {result!r} after {seconds} s"
        time.sleep(0.05)
    return result
