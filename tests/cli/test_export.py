import pytest

import erm01
from cli_support import write_instance


@pytest.mark.parametrize(("name", "family"), [("model.mps", "linear"), ("model.lp", "stump")])
def test_the_command_writes_what_the_library_does(cli, tmp_path, name, family):
    write_instance(tmp_path / "a.csv", rows=10)
    run = cli("export", "a.csv", "--to", name, "--family", family, "--margin", "0.01")
    written = (tmp_path / name).read_text()
    instance = erm01.read_instance("a.csv")
    options = {"propensity": instance.propensity, "family": family, "margin": 0.01}
    sentence = erm01.export(instance.named_X, instance.s, name, **options)
    assert (run.code, run.out, written) == (0, f"{sentence}\n", (tmp_path / name).read_text())


def test_the_propensity_features_are_those_named(cli, tmp_path):
    write_instance(tmp_path / "a.csv")
    run = cli("export", "a.csv", "--to", "a.lp", "--propensity", "sar-em", "--propensity-features", "X1")
    instance = erm01.read_instance("a.csv")
    erm01.export(instance.named_X, instance.s, "b.lp", propensity="sar-em", propensity_features=["x1"])
    assert (run.code, (tmp_path / "a.lp").read_text()) == (0, (tmp_path / "b.lp").read_text())


@pytest.mark.parametrize(
    "flags", ["--to model.txt", "--to model.lp --margin 0", "--to model.lp --margin 1", ""]
)
def test_wrong_usage_writes_nothing(cli, tmp_path, flags):
    write_instance(tmp_path / "a.csv")
    assert cli("export", "a.csv", *flags.split()).code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
