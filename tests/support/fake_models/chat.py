"""Chat Completions, as OpenRouter and as the strictest of the local servers speak it."""

import json

from support.fake_models.script import Conversation, CutOff, ErrorIn200, Refusal, Status
from support.fake_models.wire import MODEL, Wire, as_text, digest, require


def is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except (TypeError, ValueError):
        return False


class Chat(Wire):
    path = "/v1/chat/completions"

    def prompt(self, body):
        return [body.get("tools"), *body["messages"]]

    def read(self, body):
        tools = body.get("tools", [])
        require(all(tool.get("type") == "function" and "function" in tool for tool in tools), "Malformed tool")
        system, *messages = body["messages"]
        require(system["role"] == "system", "The first message must be the system's")
        seen = Conversation(system["content"], [tool["function"]["name"] for tool in tools])
        used, waiting = [], []
        for message in messages:
            if message["role"] == "tool":
                require(message["tool_call_id"] in waiting, "A tool message must answer a preceding tool call")
                waiting.remove(message["tool_call_id"])
                seen.results.append(message["content"])
                continue
            require(not waiting, "Each tool call must be followed by a tool message")
            if message["role"] == "user":
                seen.said.append(message["content"])
                continue
            waiting = [call.get("id") for call in message.get("tool_calls") or []]
            used += waiting
            require(all(used) and len(set(used)) == len(used), "Tool call ids must be there, and unique")
            require(waiting or message.get("content") is not None, "An assistant message needs content or tool calls")
            self.check_echo(message, seen.turn)
            seen.answers.append([])
        require(not waiting, "Each tool call must be followed by a tool message")
        return seen

    def reply(self, turn, body, tokens):
        if isinstance(turn, ErrorIn200):
            return self.error(Status(turn.status, turn.message))
        message = {"role": "assistant", "content": turn or None if isinstance(turn, str) else None}
        calls = [
            {"type": "function", "function": {"name": tool, "arguments": as_text(arguments)}}
            | ({"id": call_id} if call_id else {})
            for call_id, tool, arguments in self.calls(turn, "call")
        ]
        message |= self.thoughts(sum(earlier["role"] == "assistant" for earlier in body["messages"]))
        message |= {"tool_calls": calls} if calls else {}
        finish = "length" if isinstance(turn, CutOff) else self.finish_after_calls if calls else "stop"
        if isinstance(turn, Refusal):
            message["refusal"], finish = turn.text, "content_filter"
        usage = {
            "prompt_tokens": tokens.input,
            "prompt_tokens_details": {"cached_tokens": tokens.cached},
            "completion_tokens": tokens.output,
        }
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return {"id": self.new_id("gen"), "model": MODEL, "choices": [choice], "usage": usage}

    def error(self, answer):
        return {"error": {"code": answer.code or answer.status, "message": answer.message}}


class OpenRouter(Chat):
    finish_after_calls = "tool_calls"

    def thoughts(self, turn):
        return {"reasoning_details": [{"type": "reasoning.encrypted", "data": digest(turn)}]}

    def check_echo(self, message, turn):
        kept = message.get("reasoning_details") == self.thoughts(turn)["reasoning_details"]
        require(kept, "Reasoning details must be sent back unchanged")


class Local(Chat):
    finish_after_calls = "stop"

    def read(self, body):
        seen = super().read(body)
        require(body.get("parallel_tool_calls") is not False, "This tool parser cannot turn off parallel calls")
        require(not any(tool["function"].get("strict") for tool in body.get("tools", [])), "No strict tools")
        require('"maxLength"' not in json.dumps(body.get("tools")), "Failed to parse grammar")
        return seen

    def thoughts(self, turn):
        return {}

    def check_echo(self, message, turn):
        for call in message.get("tool_calls") or []:
            require(is_object(call["function"]["arguments"]), "Failed to parse tool call arguments as JSON", 500)
