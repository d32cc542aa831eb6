"""The root wheel repeats what its members declare. These tests fail when the two drift apart."""

import ast
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Distribution:
    folder: Path

    @property
    def pyproject(self):
        return tomllib.loads((self.folder / "pyproject.toml").read_text(encoding="utf-8"))

    @property
    def project(self):
        return self.pyproject["project"]

    @property
    def name(self):
        return canonicalize_name(self.project["name"])

    @property
    def package(self):
        return self.folder / "src" / self.name.replace("-", "_")

    @property
    def version(self):
        module = ast.parse(
            (self.folder / self.pyproject["tool"]["hatch"]["version"]["path"]).read_text(encoding="utf-8")
        )
        values = {ast.unparse(node.targets[0]): node.value for node in module.body if isinstance(node, ast.Assign)}
        return Version(ast.literal_eval(values["__version__"]))

    @property
    def requirements(self):
        """Pairs of an extra (None for what is always needed) and a requirement."""
        groups = {None: self.project.get("dependencies", []), **self.project.get("optional-dependencies", {})}
        return {(extra, Requirement(line)) for extra, lines in groups.items() for line in lines}

    @property
    def entry_points(self):
        """Triples of group, name and target; scripts are entry points too."""
        groups = {key: self.project.get(key, {}) for key in ("scripts", "gui-scripts")}
        groups |= self.project.get("entry-points", {})
        return {(group, name, target) for group, entries in groups.items() for name, target in entries.items()}


BUNDLE = Distribution(ROOT)
CORE = Distribution(ROOT / "packages" / "core")
MEMBERS = [Distribution(path.parent) for path in sorted(ROOT.glob("packages/*/pyproject.toml"))]
NAMES = {member.name for member in MEMBERS}


def each(members):
    return pytest.mark.parametrize("member", members, ids=lambda member: member.name)


def is_member(requirement):
    return canonicalize_name(requirement.name) in NAMES


def test_the_bundle_holds_every_members_package():
    bundled = BUNDLE.pyproject["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert sorted(bundled) == sorted(member.package.relative_to(ROOT).as_posix() for member in MEMBERS)


def test_the_bundle_needs_what_its_members_need_from_outside():
    outside = {(extra, need) for member in MEMBERS for extra, need in member.requirements if not is_member(need)}
    assert BUNDLE.requirements == outside


def test_the_bundle_has_its_members_scripts_and_entry_points():
    assert BUNDLE.entry_points == {entry for member in MEMBERS for entry in member.entry_points}


@each(MEMBERS)
def test_a_member_supports_the_same_pythons_as_the_bundle(member):
    assert member.project["requires-python"] == BUNDLE.project["requires-python"]


@each(MEMBERS)
def test_a_member_is_marked_as_typed(member):
    assert (member.package / "py.typed").is_file()


@each(MEMBERS)
def test_a_member_is_built_with_the_version_in_its_package(member):
    assert (member.folder / member.pyproject["tool"]["hatch"]["version"]["path"]).parent == member.package
    assert member.version > Version("0")


@each([member for member in MEMBERS if member != CORE])
def test_a_member_takes_a_range_of_core_that_admits_this_core(member):
    ranges = [need.specifier for extra, need in member.requirements if extra is None and need.name == CORE.name]
    assert len(ranges) == 1
    assert ranges[0].contains(CORE.version, prereleases=True)
    assert {clause.operator for clause in ranges[0]} == {">=", "<"}
