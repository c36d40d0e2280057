"""The OpenAPI document, from the routes themselves."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from .routes import Route, owners
from .shapes import Problem


def document(routes: Sequence[Route]) -> dict[str, Any]:
    components: dict[str, Any] = {}

    def content(kind: Any) -> dict[str, Any]:
        if isinstance(kind, str):
            return {kind: {"schema": {"type": "string"}}}
        schema = TypeAdapter(kind).json_schema(ref_template="#/components/schemas/{model}")
        components.update(schema.pop("$defs", {}))
        if name := schema.get("title"):
            components[name], schema = schema, {"$ref": f"#/components/schemas/{name}"}
        return {"application/json": {"schema": schema}}

    paths: dict[str, Any] = {}
    for route in routes:
        parameters = dict.fromkeys(re.findall(r"{(\w+)}", route.path), "path")
        parameters |= dict.fromkeys(route.headers, "header") | dict.fromkeys(route.query, "query")
        body = {"requestBody": {"required": True, "content": content(route.takes)}} if route.takes else {}
        paths.setdefault(route.path, {})[route.method.lower()] = body | {
            "operationId": route.handler.__name__,
            "summary": f"{route.handler.__doc__}{' Owners only.' if route.admit is owners else ''}",
            "parameters": [
                {"name": name, "in": where, "required": where == "path", "schema": {"type": "string"}}
                for name, where in parameters.items()
            ],
            "responses": {
                str(route.status): {"description": "Done", "content": content(route.gives)},
                **{str(status): {"description": meaning} for status, meaning in route.others.items()},
                "default": {"description": "Refused, with the reason", "content": content(Problem)},
            },
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "sayso", "version": version("sayso")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
