"""Messages name flags on the command line, and keywords in Python."""

import ast
import re
from pathlib import Path

import pytest

import erm01

TEXT = "x,hair colour,s\n1,red,0\n2,dark,1\n"


@pytest.mark.parametrize("jobs", [1, 2])
def test_errors_and_stored_warnings_name_flags_in_any_process(cli, jobs):
    Path("text.csv").write_text(TEXT)
    Path("legacy.csv").write_bytes("größe,s\n1,0\n2,1\n".encode("cp1252"))
    options = "--propensity", 1, "--family", "stump", "--format", "json", "--out", "stored", "--jobs", jobs
    for _ in ("solved", "resumed"):
        text, legacy = cli("solve", "text.csv", "legacy.csv", *options).records
        assert '--exclude "hair colour", or encode it with --one-hot "hair colour"' in text["error"]
        assert legacy["warnings"][0].endswith("name its encoding with --encoding.")


def test_python_gets_keywords_even_after_a_command(cli):
    Path("text.csv").write_text(TEXT)
    assert "--max-features is 0" in cli("solve", "text.csv", "--max-features", 0).err
    with pytest.raises(erm01.InputError, match=re.escape("with exclude=['hair colour'], or")):
        erm01.read_instance("text.csv")


def test_no_text_below_the_command_line_spells_a_flag():
    package = Path(erm01.__file__).parent
    for path in set(package.rglob("*.py")) - set(package.glob("cli/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert not re.search(r"--[a-z]", node.value), f"{path}:{node.lineno}"
