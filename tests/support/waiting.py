"""Waiting for another process or thread, however busy the machine is."""

import time

PATIENCE_S = 45


def wait_until(ready, what, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (result := ready()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result
