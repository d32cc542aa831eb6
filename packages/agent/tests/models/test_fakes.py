"""The fakes must refuse what the real APIs refuse, or the adapters' tests prove nothing.

Each case spoils a request that an adapter really made, and that the fake took.
"""

import asyncio
import json
from functools import cache
from http.client import HTTPConnection

import pytest

from support.fake_models import PROVIDERS, fake_model
from support.fake_models.driving import FINISH, run


@cache
def sound_request(provider):
    with fake_model(provider, [[("click", {}), ("press", {})], FINISH]) as fake:
        asyncio.run(run(fake))
    return fake.requests[-1]


def send(provider, spoil):
    request = sound_request(provider)
    body = request.body
    spoil(body)
    headers = {name: value for name, value in request.headers.items() if name != "content-length"}
    with fake_model(provider) as fake:
        connection = HTTPConnection("127.0.0.1", fake.server.server_port)
        connection.request("POST", request.path, json.dumps(body), headers)
        response = connection.getresponse()
        answer = json.load(response)
        connection.close()
    return response.status, answer


def blocks(body, index):
    return body["messages"][index]["content"]


def first_call(body):
    return body["messages"][2]["tool_calls"][0]


SPOILED = [
    ("anthropic", lambda b: blocks(b, 2).pop(), 400, "very next message"),
    ("anthropic", lambda b: blocks(b, 2).insert(0, {"type": "text", "text": "Hi"}), 400, "before any text"),
    ("anthropic", lambda b: blocks(b, 1).pop(1), 400, "thinking was dropped"),
    ("anthropic", lambda b: blocks(b, 1)[0].update(thinking="other"), 400, "different conversation"),
    ("anthropic", lambda b: b.update(system="other"), 400, "different conversation"),
    ("anthropic", lambda b: b["tools"].pop(), 400, "different conversation"),
    ("anthropic", lambda b: b["messages"][0].update(content="trimmed"), 400, "different conversation"),
    ("anthropic", lambda b: blocks(b, 1)[2].update(caller=None), 400, "Extra inputs"),
    ("anthropic", lambda b: b.update(tool_choice={"type": "any"}), 400, "tool_choice"),
    ("anthropic", lambda b: b.update(temperature=0), 400, "temperature"),
    ("anthropic", lambda b: b.update(thinking={"type": "enabled"}), 400, "thinking.type"),
    ("anthropic", lambda b: b.pop("max_tokens"), 400, "max_tokens"),
    ("openai", lambda b: b["input"].pop(1), 400, "without its required reasoning"),
    ("openai", lambda b: b.update(input=b["input"][:2]), 400, "following item"),
    ("openai", lambda b: b["input"][1].pop("encrypted_content"), 404, "not persisted"),
    ("openai", lambda b: b["input"].pop(), 400, "No tool output"),
    ("openai", lambda b: b["input"][2].update(async_=False), 400, "Unknown parameter"),
    ("openai", lambda b: [tool.update(strict=True) for tool in b["tools"]], 400, "strict"),
    ("openai", lambda b: b.update(temperature=0), 400, "temperature"),
    ("openrouter", lambda b: b["messages"][2].pop("reasoning_details"), 400, "Reasoning details"),
    ("openrouter", lambda b: b["messages"].pop(), 400, "followed by a tool message"),
    ("openrouter", lambda b: first_call(b).pop("id"), 400, "unique"),
    ("local", lambda b: first_call(b)["function"].update(arguments='{"a'), 500, "Failed to parse"),
    ("local", lambda b: b.update(parallel_tool_calls=False), 400, "parallel"),
    ("local", lambda b: b["tools"][0]["function"].update(strict=True), 400, "strict"),
    ("local", lambda b: b["tools"][0]["function"]["parameters"].update(maxLength=9999), 400, "grammar"),
    *((provider, lambda b: b.update(model="other"), 404, "does not exist") for provider in PROVIDERS),
]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_valid_request_is_accepted(provider):
    assert send(provider, lambda body: None)[0] == 200


@pytest.mark.parametrize(("provider", "spoil", "status", "words"), SPOILED)
def test_an_invalid_request_is_refused(provider, spoil, status, words):
    answered, answer = send(provider, spoil)
    assert answered == status
    assert words in answer["error"]["message"]
