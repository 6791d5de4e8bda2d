import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import sklearn
from typer.testing import CliRunner

import erm01
from erm01.cli.app import app_with
from manual import ROOT, blocks

TUTORIAL = "docs/tutorial.md"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "instances", tmp_path / "instances")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)  # the number of threads chooses among tied optima


@pytest.fixture
def run(capsys):
    """Runs a page's Python and then its commands, which must print each line that the page shows."""

    def run(page):
        names = {}
        with sklearn.config_context():  # a page may turn routing on
            exec(blocks("python", page), names)
        printed = capsys.readouterr().out
        for arguments in re.findall(r"(?:^|bin/)erm01 (.*)", blocks("sh", page), flags=re.MULTILINE):
            words = shlex.split(arguments)
            ran = CliRunner().invoke(app_with(words[:1]), words)
            assert ran.exit_code == 0, ran.output
            printed += ran.output
        assert [line for line in blocks("text", page).splitlines() if line not in printed.splitlines()] == []
        return SimpleNamespace(**names, printed=printed)

    return run


def test_the_tutorial_runs_and_shows_what_its_text_says(run):
    page = run(TUTORIAL)
    assert Path("instances/raw/claims.csv").read_text().startswith(blocks("csv", TUTORIAL))
    assert (len(page.claims), page.claims["s"].sum()) == (3000, 88)
    assert page.result.status == "optimal"
    card = erm01.load_model("card.json")
    assert card == page.result.classifier and erm01.to_sql(card, "postgres") in page.printed
    assert page.to_review.equals(page.test[card.predict(page.test) == 1].reset_index(drop=True))
    assert card.totals(page.test[:1].assign(amount=8000, policy_months=10, police_report="yes")) == [1]
    assert Path("page.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", ["README.md", "docs/reference/python.md", "docs/tasks/budgets.md"])
def test_the_first_examples_end_in_a_proof(run, page):
    assert run(page).result.status == "optimal"


@pytest.mark.parametrize("family", ["trees", "scorecards"])
def test_a_familys_page_shows_the_rule_that_it_proves(run, family):
    assert "status       optimal" in run(f"docs/tasks/{family}.md").printed


def test_the_database_flags_the_rows_that_the_rule_does(run):
    page = run("docs/tasks/sql.md")
    page.database.close()
    assert page.flagged["index"].tolist() == page.result.classifier.predict(page.claims).nonzero()[0].tolist()


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
def test_the_page_on_chances_shows_the_table_that_is_printed(run):
    assert "row,prediction,score,chance" in run("docs/tasks/chances.md").printed


def test_the_examples_of_proofs_verify(run):
    assert run("docs/tasks/proofs.md").printed.count("the classifier is optimal") == 2


def test_the_estimated_range_holds_the_true_prior(run):
    page = run("docs/tasks/propensities.md")
    low, high = page.estimate.prior_range
    assert low < page.claims.truth.mean() < high


def test_the_search_over_estimators_finds_that_one_feature_is_too_few(run):
    assert run("docs/tasks/estimators.md").search.best_params_ == {"max_features": 3}


def test_the_examples_of_compare_run(run):
    page = run("docs/tasks/compare.md")
    assert page.table["method"].tolist() == ["exact-linear", "logistic", "forest"]
    assert "Over 2 instances" in page.printed


def test_the_examples_of_signed_costs_find_what_they_planted(run):
    page = run("docs/tasks/costs.md")
    first, second = page.score.classifier.coef
    assert first > 0 and second / first == pytest.approx(-2, abs=0.5)
    stump = page.policy.classifier
    assert (stump.feature, stump.positive_above, stump.threshold) == (0, True, pytest.approx(0.5, abs=0.3))


def test_the_index_lists_the_public_names_and_no_others():
    table = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8").partition("|")[2]
    public = [*erm01.__all__, *(f"theory.{name}" for name in erm01.theory.__all__)]
    assert sorted(re.findall(r"`([\w.]+)`", table)) == sorted(public)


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
