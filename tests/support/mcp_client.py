"""The real MCP server as a child process, behind the SDK's real client, for plain tests."""

import base64
import os
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from PIL import Image

from support.project import COMMAND


@dataclass
class Answer:
    text: str
    images: list
    is_error: bool


class Connection:
    def __init__(self, root, portal, client):
        self.root, self.portal, self.client = root, portal, client

    @property
    def process(self):
        return next(child for child in psutil.Process().children() if str(self.root) in child.cmdline())

    def start(self, tool, progress=None, **arguments):
        """A future of the answer. Cancelling it cancels the call."""
        return self.portal.start_task_soon(partial(self._call, tool, progress, arguments))

    def call(self, tool, **arguments):
        answer = self.start(tool, **arguments).result()
        assert not answer.is_error, answer.text
        return answer

    def refusal(self, tool, **arguments):
        answer = self.start(tool, **arguments).result()
        assert answer.is_error, answer.text
        return answer.text

    async def _call(self, tool, progress, arguments):
        result = await self.client.call_tool(tool, arguments, progress_callback=progress)
        text = "\n".join(part.text for part in result.content if part.type == "text")
        images = [Image.open(BytesIO(base64.b64decode(part.data))) for part in result.content if part.type == "image"]
        assert len(text.encode()) < 8000
        assert result.structured_content is None
        assert all(image.format in ("PNG", "JPEG") and max(image.size) <= 1568 for image in images)
        return Answer(text, images, result.is_error)


@contextmanager
def connect(root, env=None):
    program, *arguments = [*COMMAND, "mcp", "--root", str(root)]
    server = StdioServerParameters(command=program, args=arguments, env=os.environ | (env or {}))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Connection(root, portal, client)
