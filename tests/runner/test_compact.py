import platform
from pathlib import Path

import pandas as pd
from pandas.testing import assert_frame_equal


def test_a_compact_copy_is_a_study_like_any_other(project):
    line = ("-m", "threshold=scut,fixed", "save_predictions=true", f"dataset.path='{project.home}/songs.csv'")
    project.run(*line, "cv.folds=2", f"output='{project.home}/out'")
    project.trap("raise")
    project.run(*line, f"output='{project.home}/out'", code=1)
    assert project.cli("compact", "out", "small").code == 0

    assert len(list(Path("small/metrics").iterdir())) == 1
    assert not Path("small/superseded").exists()
    for table in ("metrics", "predictions"):
        assert_frame_equal(project.table(table, "small"), project.table(table))
    assert {path.stem for path in Path("small/provenance").iterdir()} == set(project.table()["run_id"])
    assert {path.stem for path in Path("small/folds").iterdir()} == set(project.table()["folds_hash"])
    for path in Path("small").rglob("*.*"):
        text = pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text()
        assert str(project.home) not in text
        assert f'"{platform.node()}"' not in text

    assert "4 done, 2 failed, 0 pending" in project.cli("status", "small").out
    project.trap(None)
    assert "4 reused, 2 to compute" in project.run(*line, "output=small").out
    assert "in the way" in project.cli("compact", "out", "small").err
