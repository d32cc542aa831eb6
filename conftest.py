"""Fixtures for every member's tests."""

import gc
import os
import re
from functools import partial

import pytest

from support.effort import THOROUGH
from support.project import Project, WarmSession
from support.site import Site

# What would steer probant from outside, and anything that would take a test off loopback.
for name in list(os.environ):
    if re.match(
        r"(PROBANT|PROVEPR)_BASE_URL$|GITHUB_|\w+_API_KEY$|GIT_(DIR|WORK_TREE|INDEX_FILE)$|(?i:\w+_proxy)$", name
    ):
        del os.environ[name]
os.environ["PROBANT_NO_BROWSER_DOWNLOAD"] = "1"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"


def pytest_collection_modifyitems(config, items):
    if not THOROUGH:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


def pytest_collection_finish():
    gc.freeze()  # The collected tests and their imports live to the end, so looking through them again is wasted.


@pytest.fixture(scope="module")
def no_video():
    """For modules that read only verdicts. The page is filmed as ever, but no failure waits for ffmpeg."""
    with pytest.MonkeyPatch.context() as patch:
        if not THOROUGH:
            patch.setenv("PROBANT_FFMPEG", "none")
        yield


@pytest.fixture(scope="session", autouse=True)
def _own_preferences(tmp_path_factory):
    os.environ["PROBANT_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def warm():
    with WarmSession() as session:
        yield session


@pytest.fixture
def project(tmp_path, warm):
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project", warm)


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def other_site():
    with Site() as running:
        yield running


@pytest.fixture
def claim(project, site):
    """Runs one claim against `site`, and gives its result."""
    return partial(project.claim, url=site.url)
