"""Each provider's wire format: reading a request into turns, and writing a reply as server-sent events."""

import base64
import json
import re
from contextlib import suppress

from sayso.runner.model import Call, Image, Outcome, Reply, Said

SOURCE = {"url": "https://example.com/tides_(sea)", "title": "Tides [explained]"}


class Invalid(Exception):
    """The real provider would answer 400."""


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "".join(block.get("text", "") for block in blocks(content))


def _said(content):
    """An OpenAI user message, of either API."""
    urls = [block["image_url"] for block in blocks(content) if "image_url" in block]
    urls = [(url if isinstance(url, str) else url["url"]).removeprefix("data:") for url in urls]
    images = [url.split(";base64,") for url in urls]
    return Said(_text(content), tuple(Image(kind, base64.b64decode(data)) for kind, data in images))


def _outcome(id, text):
    """Only Anthropic has a flag for errors. Elsewhere they come as {"error": text}."""
    with suppress(ValueError):
        match json.loads(text):
            case {"error": str(error), **rest} if not rest:
                return Outcome(Call("", id=id), error, True)
    return Outcome(Call("", id=id), text)


def _call(id, function):
    try:
        return Call(function["name"], json.loads(function["arguments"]), id)
    except ValueError:
        raise Invalid("arguments must be JSON") from None


class Wire:
    key_headers = ("Authorization",)

    def __init__(self, body):
        self.body = body

    @staticmethod
    def error(status, message):
        code = "context_length_exceeded" if "maximum context length" in message else None
        kind = "invalid_request_error" if status < 500 else "server_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}


class Chat(Wire):
    path = "/v1/chat/completions"

    def read(self):
        instructions, turns = "", []
        for message in self.body["messages"]:
            content = message.get("content")
            match message["role"]:
                case "system" | "developer":
                    instructions += _text(content)
                case "user":
                    turns.append(_said(content))
                case "tool":
                    turns.append(_outcome(message["tool_call_id"], _text(content)))
                case "assistant":
                    calls = tuple(
                        _call(each["id"], each["function"]) for each in message.get("tool_calls", ())
                    )
                    if not (calls or content):
                        raise Invalid("an assistant message needs content or tool_calls")
                    turns.append(Reply(_text(content), calls, native=message.get("reasoning_content", "")))
        tools = [tool["function"]["name"] for tool in self.body.get("tools", ())]
        return (
            instructions,
            turns,
            tools,
            self.body.get("max_tokens") or self.body.get("max_completion_tokens"),
        )

    def _chunk(self, delta, finish=None):
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": self.body["model"],
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
        }

    def start(self, reply):
        thinking = {"reasoning_content": reply.native} if reply.native else {}
        return [self._chunk({"role": "assistant", **thinking})]

    def text(self, piece):
        return [self._chunk({"content": piece})]

    def finish(self, reply):
        events = []
        for index, call in enumerate(reply.calls):
            head = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}
            for delta in (head, {"function": {"arguments": call.args}}):
                events.append(self._chunk({"tool_calls": [{"index": index, **delta}]}))
        events.append(self._chunk({}, "length" if reply.cut_off else "tool_calls" if reply.calls else "stop"))
        if (usage := reply.usage) and self.body.get("stream_options", {}).get("include_usage"):
            counts = {
                "prompt_tokens": usage.input,
                "completion_tokens": usage.output,
                "total_tokens": usage.input + usage.output,
                "prompt_tokens_details": {"cached_tokens": usage.cached},
            }
            events.append(self._chunk({}) | {"choices": [], "usage": counts})
        return [*events, "[DONE]"]


class Responses(Wire):
    path = "/v1/responses"

    def read(self):
        turns = []
        for item in self.body["input"]:
            if item.get("role") == "user":
                turns.append(_said(item["content"]))
            elif item.get("type") == "function_call_output":
                turns.append(_outcome(item["call_id"], _text(item["output"])))
            else:  # one reply is a run of items
                last = turns.pop() if turns and isinstance(turns[-1], Reply) else Reply()
                calls = (_call(item["call_id"], item),) if item.get("type") == "function_call" else ()
                native = last.native or item.get("encrypted_content") or ""
                turns.append(Reply(last.text + _text(item.get("content")), last.calls + calls, native=native))
        tools = [tool.get("name", tool["type"]) for tool in self.body.get("tools", ())]
        return self.body.get("instructions") or "", turns, tools, self.body.get("max_output_tokens")

    def _response(self, status, **more):
        fixed = {"id": "resp_1", "object": "response", "created_at": 1, "output": [], "tools": []}
        response = {**fixed, "model": self.body["model"], "status": status, **more}
        return {"type": f"response.{status.replace('in_progress', 'created')}", "response": response}

    def _item(self, index, item):
        return [
            {"type": f"response.output_item.{stage}", "output_index": index, "item": item}
            for stage in ("added", "done")
        ]

    def start(self, reply):
        thinking = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": reply.native}
        return [self._response("in_progress"), *(self._item(0, thinking) if reply.native else ())]

    def text(self, piece):
        place = {"item_id": "msg_1", "output_index": 1, "content_index": 0}
        return [{"type": "response.output_text.delta", **place, "delta": piece, "logprobs": []}]

    def finish(self, reply):
        events = []
        for index, call in enumerate(reply.calls, 2):
            ids = {"id": f"fc_{index}", "call_id": call.id}
            events += self._item(
                index, {"type": "function_call", **ids, "name": call.name, "arguments": call.args}
            )
        usage = {
            "input_tokens": reply.usage.input,
            "input_tokens_details": {"cached_tokens": reply.usage.cached},
            "output_tokens": reply.usage.output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.usage.input + reply.usage.output,
        }
        if reply.cut_off:
            why = {"reason": "max_output_tokens"}
            return [*events, self._response("incomplete", usage=usage, incomplete_details=why)]
        return [*events, self._response("completed", usage=usage)]


class Anthropic(Wire):
    path = "/v1/messages"
    key_headers = ("Authorization", "x-api-key")

    def __init__(self, body):
        super().__init__(body)
        self._index = -1
        self._in_text = False

    @staticmethod
    def error(status, message):
        kinds = {
            401: "authentication",
            403: "permission",
            404: "not_found",
            429: "rate_limit",
            529: "overloaded",
        }
        kind = kinds.get(status, "invalid_request" if status < 500 else "api")
        return {"type": "error", "error": {"type": f"{kind}_error", "message": message}}

    def read(self):
        turns = []
        for message in self.body["messages"]:
            content = blocks(message["content"])
            if not content or any(block["type"] == "text" and not block["text"].strip() for block in content):
                raise Invalid("text content blocks must be non-empty")
            turns += self._user(content) if message["role"] == "user" else [self._reply(content)]
        tools = [tool["name"] for tool in self.body.get("tools", ())]
        if len(set(tools)) < len(tools):
            raise Invalid("tool names must be unique")
        return _text(self.body.get("system")), turns, tools, self.body["max_tokens"]

    def _user(self, content):
        turns = []
        for block in content:
            if block["type"] == "tool_result":
                call = Call("", id=block["tool_use_id"])
                turns.append(Outcome(call, _text(block["content"]), bool(block.get("is_error"))))
            elif block["type"] == "image":
                last = turns.pop() if turns and isinstance(turns[-1], Said) else Said("")
                image = Image(block["source"]["media_type"], base64.b64decode(block["source"]["data"]))
                turns.append(Said(last.text, (*last.images, image)))
            else:
                turns.append(Said(block["text"]))
        return turns

    def _reply(self, content):
        calls = [
            Call(each["name"], each["input"], each["id"]) for each in content if each["type"] == "tool_use"
        ]
        if not all(
            re.fullmatch(r"[a-zA-Z0-9_-]+", call.id) and isinstance(call.args, dict) for call in calls
        ):
            raise Invalid("tool_use needs a plain id, and an object as its input")
        return Reply(
            _text(content),
            tuple(calls),
            outside=tuple(block["name"] for block in content if block["type"] == "server_tool_use"),
            native="".join(block.get("signature", "") for block in content),
        )

    def _open(self, block, *deltas):
        events = self._close()
        self._index += 1
        self._in_text = block["type"] == "text"
        events.append({"type": "content_block_start", "index": self._index, "content_block": block})
        return events + [self._delta(delta) for delta in deltas]

    def _close(self):
        return [{"type": "content_block_stop", "index": self._index}] if self._index >= 0 else []

    def _delta(self, delta):
        return {"type": "content_block_delta", "index": self._index, "delta": delta}

    def start(self, reply):
        usage = {
            "input_tokens": reply.usage.input - reply.usage.cached - reply.usage.cache_write,
            "cache_read_input_tokens": reply.usage.cached,
            "cache_creation_input_tokens": reply.usage.cache_write,
            "output_tokens": 1,
        }
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage}
        events = [{"type": "message_start", "message": {**message, "model": self.body["model"]}}]
        if reply.native:
            events += self._open(
                {"type": "thinking", "thinking": "", "signature": ""},
                {"type": "thinking_delta", "thinking": "Let me think."},
                {"type": "signature_delta", "signature": reply.native},
            )
        if reply.outside:
            id = f"srvtoolu_{len(self.body['messages'])}"
            events += self._open(
                {"type": "server_tool_use", "id": id, "name": "web_search", "input": {}},
                {"type": "input_json_delta", "partial_json": '{"query": "tides"}'},
            )
            found = [{"type": "web_search_result", **SOURCE, "encrypted_content": "sealed", "page_age": None}]
            events += self._open({"type": "web_search_tool_result", "tool_use_id": id, "content": found})
        return events

    def text(self, piece):
        opening = [] if self._in_text else self._open({"type": "text", "text": ""})
        return [*opening, self._delta({"type": "text_delta", "text": piece})]

    def finish(self, reply):
        events = []
        if reply.outside and reply.text:
            cited = {
                "type": "web_search_result_location",
                **SOURCE,
                "cited_text": "…",
                "encrypted_index": "0",
            }
            events.append(self._delta({"type": "citations_delta", "citation": cited}))
        for call in reply.calls:
            events += self._open(
                {"type": "tool_use", "id": call.id, "name": call.name, "input": {}},
                {"type": "input_json_delta", "partial_json": call.args},
            )
        reasons = {"max_tokens": reply.cut_off, "pause_turn": reply.paused, "tool_use": reply.calls}
        stop = next((reason for reason, holds in reasons.items() if holds), "end_turn")
        searches = {"web_search_requests": reply.usage.searches, "web_fetch_requests": 0}
        usage = {"output_tokens": reply.usage.output, "server_tool_use": searches}
        ending = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
        return [*events, *self._close(), ending, {"type": "message_stop"}]


class Gemini(Wire):
    path = "/v1beta/models/{model}:streamGenerateContent"
    key_headers = ("x-goog-api-key",)

    @staticmethod
    def error(status, message):
        names = {401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
        name = names.get(status, "INVALID_ARGUMENT" if status < 500 else "UNAVAILABLE")
        return {"error": {"code": status, "message": message, "status": name}}

    def read(self):
        turns = []
        for content in self.body["contents"]:
            parts = content["parts"]
            turns += self._user(parts) if content["role"] == "user" else [self._reply(parts)]
        declared = [
            each for tool in self.body.get("tools", ()) for each in tool.get("functionDeclarations", ())
        ]
        instructions = _text(self.body.get("systemInstruction", {}).get("parts"))
        limit = self.body["generationConfig"].get("maxOutputTokens")
        return instructions, turns, [tool["name"] for tool in declared], limit

    def _user(self, parts):
        turns = []
        for part in parts:
            if result := part.get("functionResponse"):
                [(key, text)] = result["response"].items()
                turns.append(Outcome(Call("", id=result["id"]), text, key == "error"))
            elif inline := part.get("inlineData"):
                last = turns.pop() if turns and isinstance(turns[-1], Said) else Said("")
                kind = inline.get("mimeType") or inline["mime_type"]
                turns.append(
                    Said(last.text, (*last.images, Image(kind, base64.urlsafe_b64decode(inline["data"]))))
                )
            else:
                turns.append(Said(part["text"]))
        return turns

    def _reply(self, parts):
        calls = [part["functionCall"] for part in parts if "functionCall" in part]
        signature = next((part["thoughtSignature"] for part in parts if "thoughtSignature" in part), "")
        native = base64.urlsafe_b64decode(signature).decode()
        return Reply(
            _text(parts),
            tuple(Call(call["name"], call.get("args", {}), call["id"]) for call in calls),
            native="" if native == "skip_thought_signature_validator" else native,
        )

    def _chunk(self, parts, **more):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}], "responseId": "1"}

    def start(self, reply):
        return []

    def text(self, piece):
        return [self._chunk([{"text": piece}])]

    def finish(self, reply):
        calls = () if reply.cut_off else reply.calls  # Gemini sends a call whole or not at all
        parts = [
            {"functionCall": {"id": each.id, "name": each.name, "args": json.loads(each.args)}}
            for each in calls
        ]
        parts = parts or [{"text": ""}]
        if reply.native:
            parts[0]["thoughtSignature"] = base64.b64encode(reply.native.encode()).decode()
        usage = {
            "promptTokenCount": reply.usage.input,
            "cachedContentTokenCount": reply.usage.cached,
            "candidatesTokenCount": reply.usage.output,
        }
        return [
            self._chunk(parts, finishReason="MAX_TOKENS" if reply.cut_off else "STOP")
            | {"usageMetadata": usage}
        ]
