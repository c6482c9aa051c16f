import time


def wait_until(condition, timeout_s=90):
    """The timeout only keeps a failure from hanging."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "timed out"
        time.sleep(0.02)
    return value
