"""Each provider's wire format: reading a request into turns, and writing a reply as server-sent events."""

import base64
import json
import re
from contextlib import suppress

from fakes import provider_rules
from fakes.provider_rules import Invalid, blocks
from fakes.provider_tools import SOURCE, anthropic_blocks, gemini_grounding, gemini_parts, openai_items
from sayso.runner.contracts.model import Call, CallResult, Image, Reply, Said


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
                return CallResult(Call("", id=id), error, True)
    return CallResult(Call("", id=id), text)


def _call(id, function):
    try:
        return Call(function["name"], json.loads(function["arguments"]), id)
    except ValueError:
        raise Invalid("arguments must be JSON") from None


def _first(reasons, otherwise):
    return next((reason for reason, holds in reasons.items() if holds), otherwise)


class Wire:
    key_headers = ("Authorization",)
    tells_wait_in_body = False

    def __init__(self, body):
        self.body = body

    @staticmethod
    def error(fault):
        kind = "invalid_request_error" if fault.status < 500 else "server_error"
        code = fault.code or {429: "rate_limit_exceeded", 503: "server_is_overloaded"}.get(fault.status)
        return {"error": {"message": fault.message, "type": kind, "param": None, "code": code}}

    def error_event(self, fault):
        return self.error(fault)


class Chat(Wire):
    path = "/v1/chat/completions"
    rules = staticmethod(provider_rules.chat)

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

    def finish(self, reply, filtered=False):
        events = []
        for index, call in enumerate(reply.calls):
            head = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}
            for delta in (head, {"function": {"arguments": call.args}}):
                events.append(self._chunk({"tool_calls": [{"index": index, **delta}]}))
        reasons = {"content_filter": filtered, "length": reply.cut_off, "tool_calls": reply.calls}
        events.append(self._chunk({}, _first(reasons, "stop")))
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
    rules = staticmethod(provider_rules.responses)

    def __init__(self, body):
        super().__init__(body)
        self._output = []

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
        fixed = {"id": "resp_1", "object": "response", "created_at": 1, "tools": []}
        response = {
            **fixed,
            "output": list(self._output),
            "model": self.body["model"],
            "status": status,
            **more,
        }
        return {"type": f"response.{status.replace('in_progress', 'created')}", "response": response}

    def error_event(self, fault):
        error = self.error(fault)["error"]
        return self._response(
            "failed", error={"code": error["code"] or error["type"], "message": fault.message}
        )

    def _item(self, item):
        self._output.append(item)
        return [
            {"type": f"response.output_item.{stage}", "output_index": len(self._output) - 1, "item": item}
            for stage in ("added", "done")
        ]

    def start(self, reply):
        thinking = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": reply.native}
        return [self._response("in_progress"), *(self._item(thinking) if reply.native else ())]

    def _place(self):
        """Words after another item make a new message."""
        return {"item_id": f"msg_{len(self._output)}", "output_index": len(self._output), "content_index": 0}

    def text(self, piece):
        return [{"type": "response.output_text.delta", **self._place(), "delta": piece, "logprobs": []}]

    def tool(self, name):
        ours = [tool for tool in self.body["tools"] if tool["type"] == "function"]
        return [event for item in openai_items(name, ours) for event in self._item(item)]

    def finish(self, reply, filtered=False):
        events = []
        if "web_search" in reply.outside and reply.text:
            cited = {"type": "url_citation", **SOURCE, "start_index": 0, "end_index": len(reply.text)}
            note = {"annotation_index": 0, "annotation": cited}
            events += [
                {"type": "response.output_text.annotation.added", **self._place(), **note},
                {"type": "response.output_text.done", **self._place(), "text": reply.text, "logprobs": []},
            ]
        for index, call in enumerate(reply.calls):
            ids = {"id": f"fc_{index}", "call_id": call.id}
            events += self._item({"type": "function_call", **ids, "name": call.name, "arguments": call.args})
        usage = {
            "input_tokens": reply.usage.input,
            "input_tokens_details": {"cached_tokens": reply.usage.cached},
            "output_tokens": reply.usage.output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.usage.input + reply.usage.output,
        }
        if filtered or reply.cut_off:
            why = {"reason": "content_filter" if filtered else "max_output_tokens"}
            return [*events, self._response("incomplete", usage=usage, incomplete_details=why)]
        return [*events, self._response("completed", usage=usage)]


class Anthropic(Wire):
    path = "/v1/messages"
    rules = staticmethod(provider_rules.anthropic)
    key_headers = ("Authorization", "x-api-key")

    def __init__(self, body):
        super().__init__(body)
        self._index = -1
        self._in_text = False

    @staticmethod
    def error(fault):
        kinds = {
            401: "authentication",
            402: "billing",
            403: "permission",
            404: "not_found",
            429: "rate_limit",
            503: "overloaded",
            529: "overloaded",
        }
        kind = kinds.get(fault.status, "invalid_request" if fault.status < 500 else "api")
        return {"type": "error", "error": {"type": f"{kind}_error", "message": fault.message}}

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
                turns.append(CallResult(call, _text(block["content"]), bool(block.get("is_error"))))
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
        return events

    def tool(self, name):
        ours = [tool["name"] for tool in self.body["tools"] if "input_schema" in tool]
        call, result = anthropic_blocks(name, f"srvtoolu_{len(self.body['messages'])}", ours)
        arguments = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
        return self._open({**call, "input": {}}, arguments) + self._open(result)

    def text(self, piece):
        opening = [] if self._in_text else self._open({"type": "text", "text": ""})
        return [*opening, self._delta({"type": "text_delta", "text": piece})]

    def finish(self, reply, filtered=False):
        events = []
        if "web_search" in reply.outside and reply.text:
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
        stop = "refusal" if filtered else _first(reasons, "end_turn")
        searches = {"web_search_requests": reply.usage.searches, "web_fetch_requests": 0}
        usage = {"output_tokens": reply.usage.output, "server_tool_use": searches}
        ending = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
        return [*events, *self._close(), ending, {"type": "message_stop"}]


class Gemini(Wire):
    path = "/v1beta/models/{model}:streamGenerateContent"
    rules = staticmethod(provider_rules.gemini)
    key_headers = ("x-goog-api-key",)
    tells_wait_in_body = True

    @staticmethod
    def error(fault):
        names = {
            401: "UNAUTHENTICATED",
            403: "PERMISSION_DENIED",
            404: "NOT_FOUND",
            429: "RESOURCE_EXHAUSTED",
        }
        otherwise = _first(
            {"UNAVAILABLE": fault.status > 500, "INTERNAL": fault.status == 500}, "INVALID_ARGUMENT"
        )
        details = [{"reason": fault.code, "violations": [{"quotaId": fault.code}]}] if fault.code else []
        if isinstance(fault.retry_after, int | float):
            details.append(
                {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{fault.retry_after}s"}
            )
        status = names.get(fault.status, otherwise)
        return {
            "error": {"code": fault.status, "message": fault.message, "status": status, "details": details}
        }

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
                turns.append(CallResult(Call("", id=result["id"]), text, key == "error"))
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

    def tool(self, name):
        return [self._chunk([part]) for part in gemini_parts(name)]

    def finish(self, reply, filtered=False):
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
        ending = {"finishReason": _first({"SAFETY": filtered, "MAX_TOKENS": reply.cut_off}, "STOP")}
        if "web_search" in reply.outside and reply.text:
            ending["groundingMetadata"] = gemini_grounding(reply.text)
        return [self._chunk(parts, **ending) | {"usageMetadata": usage}]
