"""Answering `alert`, `confirm`, `prompt` and the question before leaving a page (rule 11)."""

from collections.abc import Sequence

from playwright import async_api as pw

from probant_core._browser.network.event_recorder import EventRecorder
from probant_core._schema.facts import DialogPlan


async def answer(dialog: pw.Dialog, plans: Sequence[DialogPlan], recorder: EventRecorder) -> None:
    """Follows the first plan that is unused, and else accepts."""
    unused = (plan for plan in plans if plan.message is None and dialog.type != "beforeunload")
    plan = next(unused, None) or DialogPlan()
    plan.message = dialog.message
    recorder.page_event("dialog", f'{dialog.type} "{dialog.message}" was {"accepted" if plan.accept else "dismissed"}')
    if plan.accept:
        await dialog.accept(dialog.default_value if plan.answer is None else plan.answer)
    else:
        await dialog.dismiss()
