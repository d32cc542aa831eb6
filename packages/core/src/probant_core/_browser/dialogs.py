"""Answers `alert`, `confirm`, `prompt` and the question before leaving a page."""

from collections.abc import Sequence

from playwright import async_api as pw

from probant_core._browser.network.event_recorder import EventRecorder
from probant_core._schema.facts import DialogPlan


async def answer_dialog(dialog: pw.Dialog, plans: Sequence[DialogPlan], recorder: EventRecorder) -> None:
    """Answers as the first unused plan says, or else accepts, and records what the dialog said."""
    unused = (plan for plan in plans if plan.message is None and dialog.type != "beforeunload")
    plan = next(unused, None) or DialogPlan()
    plan.message = dialog.message
    outcome = "accepted" if plan.accept else "dismissed"
    recorder.add_page_event("dialog", f'{dialog.type} "{dialog.message}" was {outcome}')
    if plan.accept:
        await dialog.accept(dialog.default_value if plan.answer is None else plan.answer)
    else:
        await dialog.dismiss()
