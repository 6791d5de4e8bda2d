"""The examples of the pages on theory run, and each of their figures has a command."""

import re
import shlex

from erm01.cli import batches
from erm01.cli.commands import rates
from manual import ROOT, blocks

DOCS = ROOT / "docs"
PAGE = DOCS / "tasks" / "theory.md"
RATES = DOCS / "internals" / "rates.md"
MANUAL = RATES.read_text(encoding="utf-8")


def test_the_python_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("python", PAGE), names)
    assert 0 < names["excess"] < 0.1
    assert (tmp_path / "results" / "slopes.csv").exists()


def test_the_commands_are_accepted(cli, tmp_path, monkeypatch):
    # The measurements take minutes, so each stops where its solving would start.
    monkeypatch.setattr(rates, "run_with_progress", lambda *_: batches.BatchReport(interrupted=True))
    (tmp_path / "docs" / "figures").mkdir(parents=True)
    for line in (blocks("sh", PAGE) + blocks("sh", RATES)).splitlines():
        _, command, *arguments = shlex.split(line, comments=True)
        assert cli(command, *arguments).code == {"rates": 130, "simulate": 0}[command], line


def test_each_figure_has_its_command():
    shown = re.findall(r"\]\(\.\./(figures/.*?)\)", MANUAL)
    assert shown == re.findall(r"--plot docs/(\S+)", MANUAL)
    assert shown and all((DOCS / name).is_file() for name in shown)
