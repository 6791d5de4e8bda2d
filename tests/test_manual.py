import re
import shlex
import shutil
from pathlib import Path

import pytest
import sklearn
from typer.testing import CliRunner

import erm01
from erm01.cli.app import app
from manual import ROOT, blocks

GUIDE = "docs/tutorial.md"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_commands(page):
    runs = [CliRunner().invoke(app, shlex.split(line)[1:]) for line in blocks("sh", page).splitlines()]
    assert [run.output for run in runs if run.exit_code] == []
    return [run.output for run in runs]


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "instances", tmp_path / "instances")
    monkeypatch.chdir(tmp_path)


def test_the_guide_runs_and_shows_what_its_text_says(monkeypatch):
    # The number of threads chooses among tied optima.
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    names = {}
    with sklearn.config_context():  # the guide turns routing on
        exec(blocks("python", GUIDE), names)
    assert names["model"].result_.status == "optimal"
    assert (names["worn"] == names["pumps"]["y"]).mean() > 0.9
    assert names["trade_off"]["recall"].is_monotonic_increasing
    ranked = names["ranked"]
    assert (ranked["difference_low"] > 0).tolist() == (ranked["max_features"] == 1).tolist()
    assert names["search"].best_params_ == {"max_features": 3}
    report = names["report"]
    assert ((report["low"] <= report["true"]) & (report["true"] <= report["high"])).all()
    assert names["predictions"].tolist() == names["chosen"].predict(names["test"]).tolist()
    assert Path("comparison.png").read_bytes().startswith(b"\x89PNG")

    runs = run_commands(GUIDE)  # on the files that the Python wrote
    assert set(blocks("text", GUIDE).splitlines()) <= set("".join(runs).splitlines())
    assert Path("instances/raw/pumps.csv").read_text().startswith(blocks("csv", GUIDE))
    assert erm01.load_model("chosen.json") == ranked.set_index("method").loc["logistic@3", "classifier"]


def test_the_examples_of_trees_print_what_the_page_shows(capsys):
    exec(blocks("python", "docs/tasks/trees.md"), {})
    assert capsys.readouterr().out == blocks("text", "docs/tasks/trees.md")
    run_commands("docs/tasks/trees.md")


def test_the_examples_of_compare_run():
    names = {}
    exec(blocks("python", "docs/tasks/compare.md"), names)
    assert names["table"]["method"].tolist() == ["exact-linear", "logistic", "forest"]
    assert "Over 2 instances" in run_commands("docs/tasks/compare.md")[-1]


@pytest.mark.parametrize("page", ["README.md", "docs/reference/python.md", "docs/tasks/proofs.md"])
def test_the_first_examples_end_in_a_proof(page):
    names = {}
    exec(blocks("python", page), names)
    assert names["result"].status == "optimal"


def test_the_examples_of_signed_costs_find_what_they_planted():
    names = {}
    exec(blocks("python", "docs/reference/python.md"), names)
    first, second = names["score"].classifier.coef
    assert first > 0 and second / first == pytest.approx(-2, abs=0.5)
    stump = names["policy"].classifier
    assert (stump.feature, stump.positive_above, stump.threshold) == (0, True, pytest.approx(0.5, abs=0.3))


@pytest.mark.parametrize("example", range(2))
def test_the_readme_shows_what_its_commands_print(example):
    page = (ROOT / "README.md").read_text(encoding="utf-8")
    arguments, printed = re.findall(r"erm01 (.*)\n```\n\n```text\n([^`]+)", page)[example]
    assert printed in CliRunner().invoke(app, shlex.split(arguments)).output


def test_the_readmes_proof_verifies():
    commands = re.findall(
        r"^erm01 (.*run.proof.*)", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    solved, checked = (CliRunner().invoke(app, shlex.split(command)) for command in commands)
    assert solved.exit_code == checked.exit_code == 0 and "the classifier is optimal" in checked.output


def test_the_page_on_scorecards_shows_the_card_that_it_finds(capsys):
    exec(blocks("python", "docs/tasks/scorecards.md"), {})
    assert capsys.readouterr().out == blocks("text", "docs/tasks/scorecards.md")


def test_the_index_lists_the_public_names_and_no_others():
    listed = re.findall(
        r"^\| `([\w.]+)", (ROOT / "docs/reference/api.md").read_text(encoding="utf-8"), flags=re.MULTILINE
    )
    assert sorted(listed) == sorted([*erm01.__all__, *(f"theory.{name}" for name in erm01.theory.__all__)])


def test_the_map_names_files_that_exist():
    named = re.findall(
        r"`([\w/]+(?:\.pyi?|/))`", (ROOT / "docs/internals/code.md").read_text(encoding="utf-8")
    )
    folders = ROOT, ROOT / "erm01", ROOT / "solvers/erm01_solvers"
    assert len(named) > 20
    assert [name for name in named if not any((folder / name).exists() for folder in folders)] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("[di]*/**/*.md"))], ids=lambda p: p.stem
)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_example_of_the_consensus_finds_a_few_doubtful_rows():
    names = {}
    exec(blocks("python", "docs/tasks/consensus.md"), names)
    assert 0 < names["doubtful"].mean() < 0.2
    assert erm01.load_model("model.json") == names["model"].classifier_
