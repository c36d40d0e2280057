"""What each provider puts in a reply when it runs one of its own tools. Every result holds `FOUND`."""

SOURCE = {"url": "https://example.com/tides_(sea)", "title": "Tides [explained]"}
FOUND = "high-water"
CODE = f"print({FOUND!r})"


def anthropic_blocks(tool, id, ours):
    """The call, then its result. `ours` names the caller's tools, which a tool search finds."""
    page = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": FOUND}}
    ran = {"stdout": FOUND, "stderr": "", "return_code": 0, "content": []}
    references = [{"type": "tool_reference", "tool_name": name} for name in ours]
    name, input, kind, content = {
        "web_search": (
            "web_search",
            {"query": "tides"},
            "web_search_tool_result",
            [{"type": "web_search_result", **SOURCE, "encrypted_content": FOUND, "page_age": None}],
        ),
        "web_fetch": (
            "web_fetch",
            {"url": SOURCE["url"]},
            "web_fetch_tool_result",
            {"type": "web_fetch_result", "url": SOURCE["url"], "content": page},
        ),
        "code_execution": (
            "bash_code_execution",
            {"command": f"echo {FOUND}"},
            "bash_code_execution_tool_result",
            {"type": "bash_code_execution_result", **ran},
        ),
        "tool_search": (
            "tool_search_tool_bm25",
            {"query": FOUND},
            "tool_search_tool_result",
            {"type": "tool_search_tool_search_result", "tool_references": references},
        ),
    }[tool]
    call = {"type": "server_tool_use", "id": id, "name": name, "input": input}
    return call, {"type": kind, "tool_use_id": id, "content": content}


def openai_items(tool, ours):
    """`ours` holds the definitions of the caller's tools."""
    done, hosted = {"status": "completed"}, {"call_id": None, "execution": "server"}
    return {
        "web_search": [
            {"type": "web_search_call", "id": "ws_1", "action": {"type": "search", "query": FOUND}, **done}
        ],
        "code_execution": [
            {
                "type": "code_interpreter_call",
                "id": "ci_1",
                "container_id": "cntr_1",
                "code": CODE,
                "outputs": [{"type": "logs", "logs": FOUND}],
                **done,
            }
        ],
        "tool_search": [
            {"type": "tool_search_call", "id": "tsc_1", "arguments": {"paths": [FOUND]}, **hosted, **done},
            {"type": "tool_search_output", "id": "tso_1", "tools": ours, **hosted, **done},
        ],
    }[tool]


def gemini_parts(tool):
    if tool == "code_execution":
        return [
            {"executableCode": {"language": "PYTHON", "code": CODE}},
            {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": FOUND}},
        ]
    kind, args = {
        "web_search": ("GOOGLE_SEARCH_WEB", {"queries": ["tides"]}),
        "web_fetch": ("URL_CONTEXT", {"urls": [SOURCE["url"]]}),
    }[tool]
    signed = {"thoughtSignature": "c2lnbmVk"}
    return [
        {"toolCall": {"id": "t1", "toolType": kind, "args": args}, **signed},
        {"toolResponse": {"id": "t1", "toolType": kind, "response": {"result": FOUND}}, **signed},
    ]


def gemini_grounding(text):
    segment = {"startIndex": 0, "endIndex": len(text.encode()), "text": text}
    return {
        "webSearchQueries": ["tides"],
        "groundingChunks": [{"web": {"uri": SOURCE["url"], "title": SOURCE["title"]}}],
        "groundingSupports": [{"segment": segment, "groundingChunkIndices": [0]}],
    }
