"""Checks an answer against its published schema."""

import functools
import json
from pathlib import Path

import jsonschema

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "schemas"


def closed(schema):
    """Users must allow for new keys, but a key of ours that is not published is a fault."""
    if isinstance(schema, dict):
        schema = {key: closed(value) for key, value in schema.items()}
        if "required" in schema and "properties" in schema:
            schema["additionalProperties"] = False
    return schema


@functools.cache
def validator(command):
    schema = json.loads((FOLDER / f"{command}.schema.json").read_text())
    return jsonschema.Draft202012Validator(closed(schema))


def shortened(value):
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    return [shortened(item) for item in value[:8]] if isinstance(value, list) else value


def check(command, answer):
    """Only each list's first items are checked, as some tests list a million."""
    errors = [f"{'/'.join(map(str, error.absolute_path))}: {error.message[:200]}"
              for error in validator(command).iter_errors(shortened(answer))]
    assert not errors, f"{command} breaks its schema: {errors}"
