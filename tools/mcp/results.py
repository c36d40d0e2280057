"""Turns what an MCP tool returns into what a model can read."""

import base64
import json

from mcp import types

from ...runner.contracts.model import Image
from ...runner.contracts.tool import Result, ToolError

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
IMAGE_CHARACTERS = 5_000_000  # of base64; a provider would refuse the whole prompt for more


def result_of(answer: types.CallToolResult) -> Result:
    parts = [_part(block) for block in answer.content]
    texts = [part for part in parts if isinstance(part, str)]
    # A text block is meant to repeat the structured content.
    repeated = any(isinstance(block, types.TextContent) and block.text for block in answer.content)
    if answer.structured_content is not None and not repeated:
        texts.append(json.dumps(answer.structured_content, ensure_ascii=False))
    text = "\n".join(filter(None, texts))
    if answer.is_error:
        raise ToolError(text or "The server reported a failure without a reason.")
    return Result(text, images=tuple(part for part in parts if isinstance(part, Image)))


def _part(block: types.ContentBlock) -> str | Image:
    content = block.resource if isinstance(block, types.EmbeddedResource) else block
    match content:
        case types.TextContent() | types.TextResourceContents():
            return content.text
        case types.ResourceLink():
            return f"{content.name}: {content.uri}"
        case types.BlobResourceContents():
            return _binary(content.mime_type or "binary", content.blob)
        case _:
            return _binary(content.mime_type, content.data)


def _binary(media_type: str, encoded: str) -> str | Image:
    if media_type not in IMAGE_TYPES:
        return f"[{media_type} content that cannot be shown]"
    if len(encoded) > IMAGE_CHARACTERS:
        return "[an image that is too large to show]"
    try:
        return Image(media_type, base64.b64decode(encoded))
    except ValueError:
        return "[a corrupt image]"
