import json

import pins
import pytest

from mlcbench.versions import VERSIONS

PINNED = json.loads(pins.PINS.read_text())


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return tmp_path_factory.mktemp("golden")


@pytest.fixture(scope="module")
def found(output):
    return pins.compute(output)


def test_no_number_or_key_changes_without_a_new_version(found):
    assert pins.silent_changes(PINNED, found) == []


def test_the_pins_are_of_todays_versions(found):
    def raised(cases):
        return {name: case["raised"] for name, case in cases.items()}

    assert raised(found) == raised(PINNED), "run `make golden`"


def test_every_part_is_pinned(found, output):
    (record,) = output.glob("provenance/*.json")
    assert json.loads(record.read_text())["versions"] == VERSIONS


def test_a_changed_number_is_noticed_unless_its_version_rose():
    name, case = next(iter(PINNED.items()))
    moved = case | {"numbers": [number + 1e-6 for number in case["numbers"]]}
    assert len(pins.silent_changes(PINNED, {name: moved})) == 1
    assert not pins.silent_changes(PINNED, {name: moved | {"raised": {"version/c45": "99"}}})
