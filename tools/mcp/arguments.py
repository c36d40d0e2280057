"""Checks a call's arguments against the JSON Schema that its server lists."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from ...runner.contracts.tool import Args, ToolError


def checker(schema: dict[str, Any]) -> Callable[[Args], Args]:
    dialect: Any = validators.validator_for(schema, default=Draft202012Validator)
    dialect.check_schema(schema, format_checker=None)
    lenient = validators.extend(dialect, {"pattern": _pattern})  # type: ignore[no-untyped-call]
    validator = lenient(schema, registry=Registry())  # an empty registry fetches nothing

    def check(args: Args) -> Args:
        try:
            faults = list(islice(validator.iter_errors(args), 5))
        except (Unresolvable, RecursionError, re.error):
            raise ToolError(
                "The server's schema for this tool refers elsewhere or cannot be checked."
            ) from None
        if faults:
            raise ToolError(f"Invalid arguments. {'; '.join(map(_told, faults))}")
        return args

    return check


def _told(fault: ValidationError) -> str:
    """The model may have seen alternatives merged into one, so it is told what each of them lacks."""
    if fault.context:
        return " or ".join(map(_told, fault.context[:5]))[:1_500]
    return f"{'.'.join(map(str, fault.absolute_path)) or 'arguments'}: {fault.message[-300:]}"


def _pattern(validator: object, pattern: str, value: object, schema: object) -> Iterator[ValidationError]:
    with suppress(re.error):  # a pattern that only JavaScript understands is left to the server
        if isinstance(value, str) and not re.search(pattern, value):
            yield ValidationError(f"does not match {pattern!r}")
