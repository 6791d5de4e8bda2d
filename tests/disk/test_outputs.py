import csv
import errno
import io
import os
import stat
from pathlib import Path
from xml.etree import ElementTree

import pytest

import erm01
from erm01.disk.outputs import atomic_writer, check_outputs, write_csv, write_json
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


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400])
def test_a_replaced_file_keeps_its_permissions_from_the_first_byte(tmp_path, mode):
    (path := tmp_path / "run.checkpoint").write_text("old")
    path.chmod(mode)
    with atomic_writer(path) as stream:
        assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {mode}
        stream.write("new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


def test_a_new_file_has_the_usual_permissions(tmp_path):
    write_json(tmp_path / "ours", {})
    (tmp_path / "plain").touch()
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_two_names_of_one_file_collide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").touch()
    Path("hard").hardlink_to("rows.csv")
    Path("soft").symlink_to("new.png")
    Path("dangling").symlink_to("gone/file")
    check_outputs({"save": os.devnull, "shares": os.devnull, "plot": "new.png"}, ["rows.csv"])
    for outputs, message in [
        ({"save": "hard"}, "also an input"),
        ({"save": "soft", "plot": "./new.png"}, "name two files"),
        ({"proof": "dangling"}, "a folder that you can write to"),
    ]:
        with pytest.raises(erm01.InputError, match=message):
            check_outputs(outputs, ["rows.csv"])


@pytest.mark.parametrize("command", [("compare", "--folds=2"), ("sensitivity", "--miss-costs=1,2")])
def test_a_plot_is_valid_xml_and_survives_a_full_disk(cli, monkeypatch, command):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    rows = "".join(f"{row},{row % 3},{int(row > 9)}\n" for row in range(20))
    Path("a\x1b.csv").write_text("\x1b[31mred,b\uffff,s\n" + rows, encoding="utf-8")
    draw = *command, "a\x1b.csv", "--propensity=1", "--family=stump", "--plot=out.svg"
    assert cli(*draw).code == 0
    drawn = Path("out.svg").read_bytes()
    assert ElementTree.fromstring(drawn).tag.endswith("svg")
    monkeypatch.setattr(os, "fsync", full)
    assert cli(*draw).code == 1 and Path("out.svg").read_bytes() == drawn


def test_compare_does_not_draw_over_its_model(cli):
    run = cli("compare", "t.csv", "--save", "out.png", "--plot", "out.png")
    assert run.code == 2 and "name two files" in run.err


def test_no_output_takes_the_place_of_a_store_or_of_its_files(cli):
    Path("t.csv").write_text("x,s\n1,0\n2,0\n3,1\n4,1\n")
    solve = "solve", "t.csv", "--family=stump", "--propensity=1"
    for flags in ("--out=o", "--save=o"), ("--out=o/deep", "--proof=o"):
        assert cli(*solve, *flags).code == 2 and not Path("o").exists()
    assert cli(*solve, "--out=o", "--save=o/model.json", "--proofs").code == 0
    stored = {path: path.read_bytes() for path in Path("o").glob("t.csv-*")}
    assert len(stored) == 3 and erm01.load_model("o/model.json").threshold == 2.5
    for path, content in stored.items():
        assert cli(*solve, "--out=o", "--miss-cost=2", f"--save={path}").code == 2
        assert path.read_bytes() == content
