"""Shared fixtures, and a virtual screen where there is no real one."""

import atexit
import os
import subprocess
import sys

import pytest
from hypothesis import settings

# The layer under which numba's own threads would abort the process.
os.environ["NUMBA_THREADING_LAYER"] = "workqueue"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


def pytest_configure(config):
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    with server.stdout:
        os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
    atexit.register(_stop, server)


def _stop(server):
    server.terminate()
    server.wait()


@pytest.fixture(scope="session")
def photograph():
    """The sample photograph and its strokes."""
    from chromacut import samples

    return _frozen(samples.photograph())


@pytest.fixture(scope="session")
def clip():
    """The sample clip and frame 0's strokes."""
    from chromacut import samples

    return _frozen(samples.clip())


def _frozen(arrays):
    for array in arrays:
        array.flags.writeable = False
    return arrays
