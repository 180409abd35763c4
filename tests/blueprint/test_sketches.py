import ast

import pytest
from blueprint.back_ends import BackEnds
from blueprint.sketches import ARCHIVE, VM, assemble

FACTORIAL = assemble(
    ("set", 0, 0, 1),
    ("set", 1, 0, 8),
    ("call", 0, 0, 32),
    ("jnz", 0, 0, 8),
    ("put", 0, 0, 5),
    ("get", 2, 0, 37),
    ("out", 2, 0, 0),
    ("halt", 0, 0, 0),
    ("mul", 0, 1, 0),
    ("dec", 1, 0, 0),
    ("ret", 0, 0, 0),
)
CONTENTS = {
    "digits": b"123456789",
    "flat": b"a" * 200 + b"b" * 100,
    "words": b"the cat and " * 30,
    "ramp": bytes(range(0, 250, 2)),
    "empty": b"",
}


@pytest.fixture(scope="module")
def vm(tmp_path_factory: pytest.TempPathFactory) -> BackEnds:
    return BackEnds(VM, tmp_path_factory.mktemp("vm"))


@pytest.fixture(scope="module")
def archiver(tmp_path_factory: pytest.TempPathFactory) -> BackEnds:
    return BackEnds(ARCHIVE, tmp_path_factory.mktemp("archive"))


def test_the_vm_computes_a_factorial(vm: BackEnds) -> None:
    assert vm.run(["p", "s", "1000"], {"p": FACTORIAL}).stdout == b"40320\nhalted at 0020\n"


def test_the_vm_resumes_from_its_saved_state(vm: BackEnds) -> None:
    paused = vm.run(["p", "s", "13"], {"p": FACTORIAL})
    assert paused.stdout.startswith(b"paused")
    assert vm.run(["p", "s", "99"], {"p": FACTORIAL, **paused.files}) == vm.run(
        ["p", "s", "99"], {"p": FACTORIAL}
    )


def test_the_vm_notices_a_damaged_state(vm: BackEnds) -> None:
    state = vm.run(["p", "s", "13"], {"p": FACTORIAL}).files["s"]
    assert vm.run(["p", "s", "1"], {"p": FACTORIAL, "s": b"\1" + state[1:]}).status == 4


def test_a_rule_of_the_vm_can_stop_the_run(vm: BackEnds) -> None:
    seen = vm.run(["p", "s", "5"], {"p": assemble(("pop", 0, 0, 0))})
    assert (seen.status, seen.stderr, seen.files) == (3, b"stack underflow\n", {})


def test_the_archiver_uses_each_codec_and_gets_the_files_back(archiver: BackEnds) -> None:
    packed = archiver.run(["pack", "a.arc", *CONTENTS], CONTENTS)
    assert packed.stdout.startswith(b"digits delta 29b1\n")  # The check value of CRC-16/CCITT-FALSE.
    assert packed.stdout.split()[1::3] == [b"delta", b"runs", b"window", b"delta", b"stored"]
    assert archiver.run(["unpack", "a.arc"], packed.files).files == {
        f"out/{n}": d for n, d in CONTENTS.items()
    }


def test_damaged_archives_end_alike_in_every_back_end(archiver: BackEnds) -> None:
    good = archiver.program.run(["pack", "a.arc", *CONTENTS], CONTENTS).files["a.arc"]
    damaged = [good[:at] + b"\xff" + good[at + 1 :] for at in range(0, len(good), 5)]
    assert {archiver.run(["unpack", "a"], {"a": each}, script=False).status for each in damaged} == {0, 1, 70}


def test_the_stand_alone_program_imports_only_os_and_sys(vm: BackEnds) -> None:
    nodes = ast.walk(ast.parse(vm.program.to_python()))
    imports = {ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}
    assert imports == {"import os", "import sys"}


def test_the_native_program_holds_no_name_of_a_rule_or_field(vm: BackEnds) -> None:
    assert not [name for name in (b"carry", b"opcode", b"fletcher", b"jnz") if name in vm.native.read_bytes()]
