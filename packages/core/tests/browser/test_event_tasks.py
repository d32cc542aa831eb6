import gc

import pytest
from playwright import async_api as pw

from probant_core._browser.event_tasks import EventTasks


@pytest.mark.parametrize(("kind", "logged"), [(pw.Error, False), (TimeoutError, False), (KeyError, True)])
async def test_only_an_error_of_probant_itself_is_logged(caplog, kind, logged):
    async def handler():
        raise kind("from the handler")

    tasks = EventTasks()
    tasks.start(handler())
    await tasks.wait(5)
    gc.collect()
    assert ("from the handler" in caplog.text) is logged
