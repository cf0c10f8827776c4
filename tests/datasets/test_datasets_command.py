import re

import pytest

from mlcbench.cli import main

CSV = "id,tempo,no,[b]calm,g_pop\nx,1,0,1,1\ny,1,1,0,1\nz,3,1,1,1\n"


def test_the_list_shows_availability_and_match(capsys):
    assert main(["datasets"]) == 0
    output = capsys.readouterr().out
    for row in ("yeast +bundled +exact", "imdb +download +sampled", "simplehc +generated +approximate"):
        assert re.search(row, output)
    assert re.search("pyrococcus_furiosus +supply", output)


@pytest.mark.parametrize(
    "labels", ["labels=-3", "dataset.labels=[no,*calm,g_*]", "labels=[no,'[b]calm',g_pop]"]
)
def test_describe_a_file(labels, write, capsys):
    groups = "label_groups={mood:[no,*calm],genre:*pop}"
    assert main(["datasets", "describe", str(write(CSV)), labels, "drop=id", "binarize=True", groups]) == 0
    facts = dict(re.split("  +", line, maxsplit=1) for line in capsys.readouterr().out.splitlines())
    expected = {
        "rows (n)": "3",
        "features (d)": "1",
        "labels (L)": "3",
        "cardinality": "2.333",
        "labelsets": "3",
        "imbalance (mean IR)": "1.333",
        "duplicate rows": "1",
        "constant labels": "1",
        "label names": "'no', '[b]calm', 'g_pop'",
        "label groups": "mood (2), genre (1)",
    }
    assert {key: facts[key] for key in expected} == expected


def test_fetch_reports_every_failure(capsys):
    assert main(["datasets", "fetch", "emotions", "flare", "flags"]) != 0
    captured = capsys.readouterr()
    assert captured.out.startswith("flare: ")
    assert "emotions.arff" in captured.err and "flags.arff" in captured.err


@pytest.mark.parametrize("option", ["labels", "labels=[a", "labels=a,b", "lables=3"])
def test_a_bad_option_is_one_line(option, capsys):
    assert main(["datasets", "describe", "flare", option]) != 0
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_an_option_may_be_written_as_for_run(capsys):
    assert main(["datasets", "describe", "flare", "+dataset.top_labels=2"]) == 0
    assert "labels (L)            2" in capsys.readouterr().out
