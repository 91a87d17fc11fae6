"""Reads a course file, and reports exactly what is wrong with an invalid one."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from udl_grader.errors import UsageError, suggest_closest

MAX_FILE_BYTES = 2**20
_TYPE_DESCRIPTIONS = {
    "string": "text in quotes",
    "array": "a [list]",
    "object": "a table",
    "integer": "a whole number",
    "number": "a number",
}


def read_course_file(path: Path) -> dict[str, Any]:
    """Return the settings in the file `path`. Raise `UsageError` if it is invalid."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise UsageError(f"{path} is larger than 1 MB, the limit for a course file.")
        settings = tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    for keys, message in _find_schema_errors(settings):
        raise create_key_error(path, keys, message)
    return settings


def create_key_error(path: Path | None, keys: Iterable[str | int], message: str) -> UsageError:
    """Return the error that says `message` about the setting at `keys` in the file `path`."""
    key_texts = (
        key if re.fullmatch(r"[\w-]+", key) else f'"{key}"' for key in keys if isinstance(key, str)
    )
    return UsageError(f"{path}: {'.'.join(key_texts)}: {message}")


def _find_schema_errors(settings: dict[str, Any]) -> Iterator[tuple[list[Any], str]]:
    """Yield the keys and the message of each violation of the schema, the most useful first."""
    import jsonschema

    schema = json.loads(Path(__file__).with_name("schema.json").read_bytes())
    type_checker = jsonschema.Draft202012Validator.TYPE_CHECKER.redefine(
        "number",
        lambda _, value: type(value) is int or (type(value) is float and not math.isnan(value)),
    )
    validator = jsonschema.validators.extend(
        jsonschema.Draft202012Validator, type_checker=type_checker
    )  # type: ignore[no-untyped-call]
    # A newer file has unknown keys, and a misspelt key leaves a required one missing.
    order = {"const": 0, "additionalProperties": 1}
    for error in sorted(
        validator(schema).iter_errors(settings), key=lambda e: order.get(e.validator, 2)
    ):
        keys, value, constraint = list(error.absolute_path), error.instance, error.validator_value
        match error.validator:
            case "const":
                yield keys, f"this udl-grade reads version {constraint}, not {value!r}."
            case "additionalProperties":
                known_keys = error.schema["properties"]
                key = next(key for key in value if key not in known_keys)
                suggestion = (
                    suggest_closest(key, known_keys, 0.6)
                    or f" The keys here are {', '.join(known_keys)}."
                )
                yield [*keys, key], f"there is no such key.{suggestion}"
            case "required":
                yield (
                    [*keys, constraint[0]],
                    "it is missing." if keys else "it is missing. Start with version = 1.",
                )
            case "type" if isinstance(value, dict) and keys[-2:-1] == ["points"]:
                yield keys, 'a name with a dot needs quotes, as in "3.1" = 2.'
            case "type":
                expected = " or ".join(
                    _TYPE_DESCRIPTIONS[kind]
                    for kind in ([constraint] if isinstance(constraint, str) else constraint)
                )
                yield keys, f"{value!r:.60} should be {expected}."
            case "enum":
                suggestion = suggest_closest(str(value), constraint, 0.6)
                yield keys, f"{value!r:.60} is not one of {', '.join(constraint)}.{suggestion}"
            case "pattern":
                yield keys, f"{value!r:.60} should be {error.schema['description']}."
            case _:
                yield keys, f"{error.message}."
