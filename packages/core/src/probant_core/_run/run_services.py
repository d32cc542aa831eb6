"""What the head's and the base's executions of one run have in common."""

from dataclasses import dataclass

from probant_core._redaction import Redactor
from probant_core._run.deadline import Deadline
from probant_core._runtime.browser_provider import BrowserProvider
from probant_core._schema.progress import Listener


@dataclass(frozen=True, kw_only=True)
class RunServices:
    """The browser, the redactor, the deadline and the progress listener of one run."""

    browser: BrowserProvider
    redactor: Redactor
    deadline: Deadline
    emit: Listener
