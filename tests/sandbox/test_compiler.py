import subprocess

import pytest

from aerbench.core.errors import BenchError, InputError
from aerbench.sandbox import programs
from aerbench.sandbox.choosing import SANDBOXES
from aerbench.sandbox.compiler import compile_c

SOURCE = '#include <stdio.h>\nint telling_name(void) { return puts("hi") < 0; }\n'
SOURCE += "int main(void) { return telling_name(); }"


def test_an_executable_is_stripped_reproducible_and_runs(tmp_path, monkeypatch):
    program = compile_c(SOURCE)
    monkeypatch.chdir(tmp_path)
    assert compile_c(SOURCE) == program
    for trace in b"telling_name", b".note.gnu.build-id", b"aer-cc":
        assert trace not in program
    (tmp_path / "program").write_bytes(program)
    (tmp_path / "program").chmod(0o755)
    assert subprocess.check_output(["./program"]) == b"hi\n"


def test_cc_may_carry_options(monkeypatch):
    monkeypatch.setenv("CC", "cc -DSTATUS=0")
    assert compile_c("int main(void) { return STATUS; }")


@pytest.mark.parametrize("compiler", ["", "absent", "/bin/false"])
def test_without_a_working_compiler_the_error_says_what_to_install(monkeypatch, tmp_path, compiler):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CC", compiler)
    with pytest.raises(InputError, match="apt install gcc"):
        compile_c(SOURCE)


def test_text_that_does_not_compile_is_the_benchs_failure():
    with pytest.raises(BenchError, match="undeclared"):
        compile_c("int main(void) { return missing; }")


@pytest.mark.parametrize("name", ["door", *SANDBOXES])
def test_the_sandboxs_own_programs_compile_without_warnings(name):
    source, flags = (
        ("door", programs.FLAGS) if name == "door" else ("supervisor", programs.supervisor_flags(name))
    )
    flags = [*flags, f"-I{programs.SOURCES}", "-O0", "-Wall", "-Wextra", "-Werror"]
    assert compile_c((programs.SOURCES / f"{source}.c").read_text(), flags=flags)
