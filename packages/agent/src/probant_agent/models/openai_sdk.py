"""What the two adapters that use OpenAI's SDK share."""

import re
from typing import Any

import openai

from probant_agent.models.endpoint import Endpoint
from probant_agent.models.wire import WireModel, client_options, receive

# The SDK reads its own x-stainless headers back from the request.
_NEUTRAL_HEADER = re.compile(r"accept(-encoding)?|content-(length|type)|host|user-agent|x-stainless-.*")


class _Listed(WireModel):
    id: str


class _Listing(WireModel):
    data: list[_Listed] | None
    """Ollama says null when it has none."""


class OpenAiSdkModel:
    """A client for any host that speaks one of OpenAI's APIs."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        # Given no key, the SDK would send OPENAI_API_KEY.
        self._key = endpoint.key or "no-key"
        hooks = [] if endpoint.provider == "openai" else [self._keep_openai_account_out]
        http = openai.DefaultAsyncHttpxClient(**client_options(endpoint), event_hooks={"request": hooks})
        self._client = openai.AsyncOpenAI(api_key=self._key, base_url=endpoint.url, max_retries=0, http_client=http)

    async def ids(self) -> list[str]:
        listing = await receive(openai, self.endpoint, self._client.models.with_raw_response.list(), _Listing)
        return sorted(model.id for model in listing.data or ())

    async def close(self) -> None:
        await self._client.close()

    async def _keep_openai_account_out(self, request: Any) -> None:
        """The SDK sends OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS to whatever host it is given."""
        for name in list(request.headers):
            if not _NEUTRAL_HEADER.fullmatch(name):
                del request.headers[name]
        request.headers["Authorization"] = f"Bearer {self._key}"
