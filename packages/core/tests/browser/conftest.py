"""Fixtures that run all of a module's cases at once."""

import pytest

from support.cases import run_cases
from support.project import Project
from support.site import Site


@pytest.fixture(scope="module")
def module_project(warm, tmp_path_factory):
    """Like `project`, for a fixture that a module shares."""
    return Project(tmp_path_factory.mktemp("cases"), warm)


@pytest.fixture(scope="module")
def results(request, module_project):
    """The result of each of the module's `CASES` that was selected, by name. Both sites serve its `ROUTES`."""
    module = request.module
    items = [item for item in request.session.items if item.module is module and "results" in item.fixturenames]
    cases = {name: module.CASES[name] for name in (item.callspec.params["name"] for item in items)}
    with Site() as site, Site() as other_site, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROBANT_FFMPEG", "none")  # Only verdicts are read.
        for each in (site, other_site):
            each.routes |= getattr(module, "ROUTES", {})
        return run_cases(module_project, site, other_site, cases)
