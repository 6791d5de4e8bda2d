import os
import tempfile

import pytest

from erm01_solvers.compiling import jit


def double(x):
    return 2 * x


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"erm01-cache-{os.getuid()}"


@pytest.fixture
def nothing_writable(monkeypatch):
    from numba.core import caching

    def refuse(self):
        raise PermissionError

    for locator in (caching.InTreeCacheLocator, caching.UserWideCacheLocator):
        monkeypatch.setattr(locator, "ensure_cache_path", refuse)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")


@pytest.mark.usefixtures("nothing_writable")
def test_a_read_only_install_caches_in_a_private_folder(temporary):
    assert jit._cached(double)(21) == 42
    assert list(temporary.rglob("*.nbc"))


@pytest.mark.usefixtures("nothing_writable")
def test_a_folder_that_others_can_write_to_is_not_used(temporary):
    temporary.mkdir()
    temporary.chmod(0o777)
    assert jit._cached(double)(21) == 42
    assert not list(temporary.iterdir())


def test_a_kernel_is_stale_when_anything_that_it_imports_changes(tmp_path):
    def digest(version, constant="1", unrelated="1"):
        inner = tmp_path / version / "inner"
        inner.mkdir(parents=True)
        (inner / "kernel.py").write_text("from .callee import f\n")
        (inner / "callee.py").write_text("def f():\n    from ..constants import ONE\n")
        (inner.parent / "constants.py").write_text(f"ONE = {constant}\n")
        (inner.parent / "unrelated.py").write_text(f"ONE = {unrelated}\n")
        return jit._digest(str(inner / "kernel.py"))

    assert digest("a") == digest("b", unrelated="2") != digest("c", constant="2")
