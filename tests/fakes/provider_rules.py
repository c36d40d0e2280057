"""What each provider refuses in a request, beyond the pairing of calls and results.

Each rule names its source. "400" means that the provider's manual is silent, and that the rule and its
message are taken from the API's own error as its users have published it. None was tried on a live service.
"""

import re

from jsonschema import Draft202012Validator, SchemaError


class Invalid(Exception):
    """The real provider would answer 400."""


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def require(holds, message):
    if not holds:
        raise Invalid(message)


def chat(body):
    tools = [tool["function"] for tool in body.get("tools", ())]
    # OpenAI's 400, array_above_max_length.
    require(len(tools) <= 128, "Invalid 'tools': array too long. Expected an array with maximum length 128")
    _openai_tools(tools, body["model"])
    for message in body["messages"]:
        for call in message.get("tool_calls", ()):
            _openai_name(call["function"]["name"])


def responses(body):
    _openai_tools([tool for tool in body.get("tools", ()) if tool["type"] == "function"], body["model"])
    items = body["input"]
    for item, following in zip(items, [*items[1:], {"role": "user"}], strict=True):
        if item.get("type") == "reasoning":  # OpenAI's 400
            message = "Item of type 'reasoning' was provided without its required following item."
            require(following.get("role") != "user", message)
        elif item.get("type") == "function_call":
            _openai_name(item["name"])


def _openai_name(name):
    # FunctionDefinition.name in OpenAI's SDK.
    require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name), "Invalid 'name': string does not match pattern.")


def _openai_tools(tools, model):
    for tool in tools:  # all but the first are OpenAI's 400s
        name, schema = tool["name"], tool["parameters"]
        _openai_name(name)
        reserved = name == "python" and model.startswith("gpt-")
        require(not reserved, f"Function '{name}' is reserved for use by this model.")
        invalid = f"Invalid schema for function '{name}'"
        require(
            schema.get("type") == "object"
            and not schema.keys() & {"oneOf", "anyOf", "allOf", "enum", "const", "not"},
            f"{invalid}: schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' "
            "at the top level.",
        )
        for inner in _within(schema):
            require(
                inner.get("type") != "array" or "items" in inner, f"{invalid}: array schema missing items"
            )


def anthropic(body):
    for n, tool in enumerate(body.get("tools", ())):
        if (schema := tool.get("input_schema")) is None:
            continue
        where = f"tools.{n}.custom.input_schema"
        # InputSchemaTyped in Anthropic's SDK. The rest are its 400s.
        require(schema.get("type") == "object", f"{where}.type: Input should be 'object'")
        require(
            not schema.keys() & {"oneOf", "anyOf", "allOf"},
            f"{where}: input_schema does not support oneOf, allOf, or anyOf at the top level",
        )
        require(
            all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in schema.get("properties", ())),
            f"{where}.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{{1,64}}$'",
        )
        require(
            _is_valid(schema), f"{where}: JSON schema is invalid. It must match JSON Schema draft 2020-12"
        )
    for n, message in enumerate(body["messages"]):
        kinds = [block["type"] for block in blocks(message["content"])]
        require(
            kinds[-1:] != ["thinking"],
            f"messages.{n}: The final block in an assistant message cannot be `thinking`.",
        )
    # Only a turn that it paused itself, among its own tools, may come last.
    require(
        message["role"] != "assistant" or "server_tool_use" in kinds,
        "This model does not support assistant message prefill.",
    )


def gemini(body):
    declared = [each for tool in body.get("tools", ()) for each in tool.get("functionDeclarations", ())]
    for n, tool in enumerate(declared):  # FunctionDeclaration in Google's SDK
        where = f"tools[0].function_declarations[{n}]"
        schema = tool.get("parametersJsonSchema") or tool["parameters_json_schema"]
        require(
            re.fullmatch(r"[A-Za-z_][\w.:-]{0,127}", tool["name"], re.ASCII), f"{where}.name: Invalid name."
        )
        require(schema.get("type") == "object", f"{where}: the schema must describe an object")
    before = None
    for content in body["contents"]:
        if calls := [part for part in content["parts"] if "functionCall" in part]:
            # Google's 400.
            message = (
                "function call turn comes immediately after a user turn or after a function response turn"
            )
            require(before == "user", f"Please ensure that {message}.")
            # ai.google.dev/gemini-api/docs/thought-signatures, here asked of every turn.
            message = "Function call is missing a thought_signature in functionCall parts."
            require("thoughtSignature" in calls[0], message)
        before = content["role"]


_VALID = set()


def _is_valid(schema):
    """Checking is slow, and the same tools come with every request."""
    if repr(schema) not in _VALID:
        try:
            Draft202012Validator.check_schema(schema)
        except SchemaError:
            return False
        _VALID.add(repr(schema))
    return True


def _within(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _within(inner)
