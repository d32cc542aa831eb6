"""Waiting for what other processes do."""

import time
from contextlib import suppress

import psutil


def eventually(condition, seconds=30):
    """The condition's first true value, or its last false one."""
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


def survivors(processes):
    """Those that have not ended within a few seconds."""

    def running():
        alive = []
        for process in processes:
            with suppress(psutil.Error):
                alive += [process.cmdline()[:3]] if process.is_running() and process.status() != "zombie" else []
        return alive

    eventually(lambda: not running(), 15)
    return running()
