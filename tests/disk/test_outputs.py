import csv
import io

import pytest

from erm01.disk.outputs import atomic_writer, write_csv
from erm01.files.paths import expand_paths


def test_no_cell_is_a_formula_and_numbers_stay_numbers():
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=A1", "a\r=A1", "-1.5", -0.1 - 0.2, None]
    write_csv(stream := io.StringIO(newline=""), ["=name"], [[cell] for cell in cells])
    written = [row[0] for row in csv.reader(io.StringIO(stream.getvalue(), newline=""))]
    assert written[:6] == ["'=name", "'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "'\t=A1"]
    assert written[6:] == ["a\n=A1", "-1.5", "-0.30000000000000004", ""]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_writer(path) as stream:
        stream.write("half")
        raise KeyboardInterrupt
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_folders_and_globs_give_each_file_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d[1]" / "deep").mkdir(parents=True)
    for name in ("b.CSV", "a.tsv.gz", "deep/c.xlsx", "README.md", ".hidden.csv", "~$c.xlsx"):
        (tmp_path / "d[1]" / name).touch()
    assert expand_paths(["**/*.xlsx", "d[1]", "./d[1]/b.CSV", "none*.csv", "-"]) == [
        *("d[1]/deep/c.xlsx", "d[1]/a.tsv.gz", "d[1]/b.CSV", "none*.csv", "-")
    ]
