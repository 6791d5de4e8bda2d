import os
import tempfile

import pytest

from erm01_solvers.compiling import cache, kernels, native


def double(x):
    return 2 * x


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(native.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernels, "KERNELS", {})
    return tmp_path / "erm01"


def new_kernel():
    return kernels.Kernel(double, "(i8,)", {})


def compiled():
    kernel = new_kernel()
    kernel.compile()
    return kernel


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder that is left where no other can be written."""
    private, access = tmp_path / f"erm01-cache-{os.getuid()}", os.access
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(cache, "user_cache_dir", lambda *_, **__: tmp_path / "home")
    monkeypatch.setattr(os, "access", lambda path, mode: path == private and access(path, mode))
    return private


def test_a_read_only_install_caches_in_a_private_folder(temporary):
    assert compiled()(21) == 42
    assert list(temporary.glob("*.nbc"))


def test_a_folder_that_others_can_write_to_is_not_used(temporary):
    temporary.mkdir()
    temporary.chmod(0o777)
    assert compiled()(21) == 42
    assert not list(temporary.iterdir())


def test_a_cache_that_became_read_only_is_still_read(request):
    compiled()
    request.getfixturevalue("temporary")
    assert new_kernel().entry.exists()


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[:-1], lambda data: data[:500] + bytes(99) + data[599:]]
)
def test_a_damaged_file_is_compiled_again(folder, damage):
    compiled()
    (file,) = folder.glob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert not new_kernel().load()
    assert compiled()(21) == 42
    assert new_kernel().entry.exists()


def test_another_kind_of_cpu_has_files_of_its_own(monkeypatch):
    compiled()
    monkeypatch.setattr(native._codegen(), "magic_tuple", lambda: ("x86_64", "other", ""))
    assert not new_kernel().entry.exists()


def test_one_process_at_a_time_compiles_a_kernel_unless_it_hangs(monkeypatch):
    kernel = new_kernel()
    with new_kernel().entry.claimed():
        assert not kernel.advance()
        monkeypatch.setattr(cache, "LONGEST_CLAIM", -1)
        assert kernel.advance()


def test_a_kernel_is_stale_when_anything_that_it_imports_changes(tmp_path):
    def digest(version, constant="1", unrelated="1"):
        inner = tmp_path / version / "inner"
        inner.mkdir(parents=True)
        (inner / "kernel.py").write_text("from .callee import f\n")
        (inner / "callee.py").write_text("def f():\n    from ..constants import ONE\n")
        (inner.parent / "constants.py").write_text(f"ONE = {constant}\n")
        (inner.parent / "unrelated.py").write_text(f"ONE = {unrelated}\n")
        return cache.digest(str(inner / "kernel.py"))

    assert digest("a") == digest("b", unrelated="2") != digest("c", constant="2")
