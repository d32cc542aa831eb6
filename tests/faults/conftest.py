import sys

import pytest

from support.faults import rig_in, saving_model


@pytest.fixture
def rig(tmp_path):
    if sys.platform != "linux":
        pytest.skip("these find processes through /proc, and send POSIX signals")
    with rig_in(tmp_path) as made:
        yield made


@pytest.fixture
def model():
    with saving_model() as fake:
        yield fake
