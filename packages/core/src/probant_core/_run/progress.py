"""Passes a run's progress events on to its caller."""

import inspect
import logging

from probant_core._errors import UsageError
from probant_core._schema.progress import Listener, Progress


def safe_listener(on_progress: Listener | None) -> Listener:
    """A listener that never raises, since a display that breaks must not cost the run. Its first error is logged."""
    if on_progress is None:
        return lambda _event: None
    if not callable(on_progress) or inspect.iscoroutinefunction(on_progress):
        raise UsageError("on_progress should be a plain function of one event, such as print or a queue's put_nowait.")
    logged = False

    def emit(event: Progress) -> None:
        nonlocal logged
        try:
            on_progress(event)
        except Exception:
            if not logged:
                logging.getLogger("probant_core").exception("on_progress raised, and the run goes on")
            logged = True

    return emit
