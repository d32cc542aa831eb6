"""What is known about a test of the project's own suite."""

from typing import Literal

from probant_core._schema.base import Record


class SuiteDetail(Record):
    """How a test went."""

    kind: Literal["test"] = "test"
