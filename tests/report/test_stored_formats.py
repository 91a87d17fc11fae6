"""The report and `list --json` keep the formats of version 0.1.0, which wrote the golden files."""

import json

import jsonschema
import pytest

from support import ROOT, run_cli
from udl_grader import Report, grade

GOLDEN_DIRECTORY = ROOT / "tests" / "golden"


def read_golden_file(name):
    return json.loads((GOLDEN_DIRECTORY / name).read_bytes())


def is_subset(old, new):
    """Return whether `new` has every value of `old`, and perhaps further keys."""
    if isinstance(old, dict):
        return all(key in new and is_subset(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_subset, old, new))
    return old == new


def test_released_report_is_read_without_loss():
    released = read_golden_file("report.json")
    assert is_subset(released, Report.from_dict(released).to_dict())


def test_report_matches_schema_and_survives_round_trip():
    data = grade(None, ROOT / "examples" / "mistakes.py", seed=1).to_dict()
    jsonschema.validate(data, json.loads((ROOT / "udl_grader/report/schema.json").read_bytes()))
    assert Report.from_dict(json.loads(json.dumps(data))).to_dict() == data


def test_report_of_newer_version_is_rejected():
    with pytest.raises(ValueError, match="2"):
        Report.from_dict(read_golden_file("report.json") | {"version": 2})


def test_listing_keeps_released_ids_points_and_fields():
    listing = {entry["id"]: entry for entry in json.loads(run_cli("list", "--json").stdout)}
    for released in read_golden_file("list.json"):
        entry = listing[released["id"]]
        assert entry == released | {"title": entry["title"], "checks": entry["checks"]}
        assert entry["checks"]
        assert all(isinstance(kind, str) for kind in entry["checks"])
