import pytest

from sayso.runner.contracts.schemas import converted

NUMBER, TEXT = {"type": "integer"}, {"type": "string"}
DEFINED = {"point": {"type": "object", "properties": {"x": NUMBER}}, "loop": {"$ref": "#/$defs/loop"}}


@pytest.mark.parametrize(
    ("schema", "sent", "runs"),
    [
        (NUMBER, " 007", 7),
        ({"type": "number"}, "-0.5", -0.5),
        ({"type": "boolean"}, "False", False),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": ["integer", "null"]}, "null", None),
        ({"type": "array", "items": NUMBER}, '["1", 2]', [1, 2]),
        ({"type": "array", "prefixItems": [TEXT, NUMBER]}, ["1", "2"], ["1", 2]),
        ({"anyOf": [{"$ref": "#/$defs/point"}, {"type": "null"}]}, '{"x": "1"}', {"x": 1}),
        ({"type": "object", "additionalProperties": NUMBER}, {"a": "1"}, {"a": 1}),
    ],
)
def test_text_becomes_what_the_schema_asks_for(schema, sent, runs):
    assert repr(converted({"v": sent}, {"properties": {"v": schema}, "$defs": DEFINED}, 32)["v"]) == repr(
        runs
    )


@pytest.mark.parametrize(
    ("schema", "sent"),
    [
        (TEXT, "007"),
        ({"anyOf": [NUMBER, TEXT]}, "3"),
        ({"anyOf": [NUMBER, {}]}, "3"),
        ({"type": ["string", "null"]}, "null"),
        ({"description": "anything"}, "[1]"),
        ({"$ref": "#/$defs/loop"}, "3"),
        (NUMBER, "true"),
        (NUMBER, "3.5"),
        ({"type": "number"}, "NaN"),
        ({"type": "number"}, "1e999"),
        pytest.param({"type": "array"}, "[" * 5000 + "]" * 5000, id="deep"),
    ],
)
def test_text_stays_where_it_is_allowed_or_will_not_convert(schema, sent):
    assert converted({"v": sent}, {"properties": {"v": schema}, "$defs": DEFINED}, 32) == {"v": sent}
