import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlcbench.datasets import load_dataset, loading

CSV = "a,p,q\n1,0,1\n2,1,0\n3,1,1\n"


@pytest.fixture(autouse=True)
def parsed(tmp_path, monkeypatch):
    monkeypatch.setenv("MLCBENCH_CACHE", str(tmp_path))
    return tmp_path / "parsed"


@pytest.mark.parametrize(("text", "suffix"), [(CSV, "csv"), ("0 1:1\n1 3:2\n0,1 2:1\n", "svm")])
def test_a_second_load_parses_nothing(text, suffix, load, monkeypatch):
    options = {"labels": -2, "train_rows": 2, "label_groups": {"all": "*"}}
    first = load(text, f"first.{suffix}", **options)
    monkeypatch.delattr(loading, "read_files")
    second = load(text, f"second.{suffix}", **options)
    assert (second.name, second.label_names) == ("second", first.label_names)
    assert second.content_hash == first.content_hash


def test_new_content_or_options_are_parsed_again(write):
    path = write(CSV)
    before = path.stat()
    assert load_dataset(path, labels=-2).X[2, 0] == 3
    path.write_bytes(CSV.replace("3", "4").encode())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_dataset(path, labels=-2).X[2, 0] == 4
    assert len(load_dataset(path, labels=-2, sample=2).Y) == 2


@pytest.mark.parametrize("kept", [0, 5, 400])
def test_a_damaged_entry_is_replaced(kept, load, parsed):
    first = load(CSV, labels=-2)
    (entry,) = parsed.iterdir()
    entry.write_bytes(entry.read_bytes()[:kept])
    assert load(CSV, labels=-2).content_hash == first.content_hash
    assert entry.stat().st_size > kept


def test_a_cache_that_cannot_be_written_only_warns(load, parsed):
    parsed.touch()
    with pytest.warns(UserWarning, match="MLCBENCH_CACHE"):
        assert len(load(CSV, labels=-2).Y) == 3


def test_concurrent_loads_leave_one_entry(parsed):
    with ThreadPoolExecutor(4) as pool:
        hashes = {dataset.content_hash for dataset in pool.map(load_dataset, ["flare"] * 8)}
    assert len(hashes) == len(list(parsed.iterdir())) == 1
