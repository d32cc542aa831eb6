"""Awaits an SDK's request and validates the reply. Neither SDK checks what a server sends."""

import json
from collections.abc import Awaitable
from types import ModuleType
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, NonNegativeInt, ValidationError

from probant_agent.models import errors
from probant_agent.models.base import Json
from probant_agent.models.endpoint import Endpoint

Count = Annotated[NonNegativeInt, BeforeValidator(lambda value: value or 0)]
"""A number of tokens, which a server may give as null."""

_STATUS_OF = {"server_error": 500, "api_error": 500, "overloaded_error": 529, "rate_limit_exceeded": 429}


class WireModel(BaseModel):
    """The part of a reply that is read. The rest is kept, to be sent back."""

    model_config = ConfigDict(extra="allow")

    def as_sent(self) -> Json:
        """The reply as a dict, with no field that the server did not send."""
        return self.model_dump(exclude_unset=True)


class CacheDetails(WireModel):
    cached_tokens: Count = 0


S = TypeVar("S", bound=WireModel)


def client_options(endpoint: Endpoint) -> Json:
    """Options for either SDK's HTTP client. A redirect would take the key and the page's text to another host."""
    return {"trust_env": not endpoint.is_loopback, "follow_redirects": False}


async def receive(sdk: ModuleType, endpoint: Endpoint, request: Awaitable[Any], shape: type[S]) -> S:
    """Awaits a `with_raw_response` call of `anthropic` or `openai`, whose errors have the same names."""
    try:
        text = (await request).http_response.text
    except sdk.APIStatusError as error:
        raise errors.rejected(endpoint, error.status_code, error.body, error.response.headers) from None
    except sdk.APIConnectionError as error:
        raise errors.unreachable(endpoint, error.__cause__ or error) from None
    try:
        body = json.loads(without_surrogates(json.dumps(json.loads(text), ensure_ascii=False)))
    except (ValueError, RecursionError):
        raise errors.garbled(endpoint, text) from None
    if isinstance(body, dict) and body.get("error"):
        raise error_in_200(endpoint, body["error"])
    try:
        return shape.model_validate(body)
    except ValidationError:
        raise errors.garbled(endpoint, text) from None


def error_in_200(endpoint: Endpoint, error: object) -> errors.ModelError:
    """The error for a 200 whose body reports one, by the status it stands for. With no code, it counts as a 500."""
    code = str(error.get("code") or error.get("type") or 500) if isinstance(error, dict) else "500"
    status = int(code) if code.isdecimal() and len(code) == 3 else _STATUS_OF.get(code, 400)
    return errors.rejected(endpoint, status, error, {})


def without_surrogates(text: str) -> str:
    """The text without halves of surrogate pairs, which a page or a reply can hold and a request cannot."""
    return text.encode("utf-8", "replace").decode("utf-8")
