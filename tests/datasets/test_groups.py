from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcbench.datasets import load_dataset, subsample
from mlcbench.datasets.given import load_given
from mlcbench.errors import InputError

PATIENT = np.random.default_rng(0).permutation(np.repeat(np.arange(30), 4))
LABELS = np.random.default_rng(1).integers(0, 2, (120, 3))


def visits(values, name="who"):
    labels = pd.DataFrame(LABELS, columns=list("abc"))
    return pd.DataFrame({"x": np.arange(120) + 0.5}).join(labels).assign(**{name: values})


@pytest.mark.parametrize("values", [PATIENT, PATIENT + 2**60, [f"P{k}" for k in PATIENT]])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_column_gives_codes_and_is_neither_feature_nor_label(values, suffix, load):
    content = getattr(visits(values), f"to_{suffix}")(index=False)
    for _ in ("parsed", "cached"):
        data = load(content, f"visits.{suffix}", labels=-3, groups="who")
        assert (data.feature_names, data.label_names, data.source_rows) == (["x"], ["a", "b", "c"], None)
        assert data.groups.tolist() == pd.factorize(PATIENT)[0].tolist()


def test_the_hash_holds_the_partition_and_not_its_codes(load):
    text = visits(PATIENT).to_csv(index=False)
    grouped, plain = load(text, labels=-3, groups="who"), load(text, labels=-3, drop="who")
    assert replace(grouped, groups=None).content_hash == plain.content_hash != grouped.content_hash
    assert replace(grouped, groups=99 - grouped.groups).content_hash == grouped.content_hash
    assert replace(grouped, groups=grouped.groups // 2).content_hash != grouped.content_hash


def test_samples_keep_their_groups_and_their_place_in_the_file(write):
    frame = visits(PATIENT)
    train, test = (write(part.to_csv(index=False)) for part in (frame[:80], frame[80:]))
    options = {"labels": -3, "groups": "who", "test_path": test}
    whole = load_dataset(train, **options)
    assert whole.groups.tolist() == pd.factorize(PATIENT)[0].tolist()
    assert load_dataset(train, **options, sample_from_first=500).source_rows is None
    for _ in ("parsed", "cached"):
        part = subsample(load_dataset(train, **options, sample=50), 20, seed=3)
        assert (part.source_rows + 0.5).tolist() == part.X[:, 0].tolist()
        assert part.groups.tolist() == whole.groups[part.source_rows].tolist()


def test_spellings_of_one_id_are_one_group(load):
    text = "who,x,a,b\n" + "".join(f"{who},1,0,1\n" for who in ("7", "P7", "7.0", "p7", "8"))
    assert load(text, labels=-2, groups="who").groups.tolist() == [0, 1, 0, 1, 2]


@pytest.mark.parametrize(
    ("values", "groups", "message"),
    [
        ([1, None] * 60, "who", "line 3, column 'who': the group is missing"),
        (1, "who", "in one group"),
        (PATIENT, "whom", "dataset.groups has 'whom'"),
        (PATIENT, ["who", "x"], "one column"),
        (PATIENT, "*", "one column"),
    ],
)
def test_unusable_groups(values, groups, message, load):
    with pytest.raises(InputError, match=message):
        load(visits(values).to_csv(index=False), labels=["a", "b"], groups=groups)


@pytest.mark.parametrize("field", ["groups", "times", "source_rows", "test_rows"])
def test_a_dataset_that_was_cut_by_hand_must_be_cut_throughout(field):
    data = load_dataset("flare")
    with pytest.raises(InputError, match=f"has 20 rows, but .* in {field}"):
        load_given(replace(data, X=data.X[:20], Y=data.Y[:20], **{field: np.arange(30)}), {"name": None})
