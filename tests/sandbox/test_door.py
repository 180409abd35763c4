import threading
import tracemalloc

import pytest

from aerbench.core.environment import REFUSED, Observation
from aerbench.core.errors import BudgetSpent
from aerbench.core.sandbox import Request, View
from aerbench.sandbox import calls, door

MIB = 2**20
CONNECT = f"""
import socket, struct, subprocess
def connect(data):
    client = socket.socket(socket.AF_UNIX)
    client.connect("\\0{calls.ADDRESS}")
    client.setblocking(False)
    client.send(data)
    return client
def request(*fields):
    body = b"".join(struct.pack("i", len(field)) + field for field in fields)
    return struct.pack("i", len(body) + 4) + body
"""


@pytest.fixture
def seen():
    return []


@pytest.fixture
def sandbox(make, seen):
    def echo(request):
        seen.append(request)
        return Observation(" ".join(request.args).encode() + b"\n")

    sandbox = make(View(commands=("target", "evidence")))
    sandbox.expose(echo)
    return sandbox


def test_a_call_carries_its_name_arguments_and_regular_files(sandbox, shell, seen):
    shell(sandbox, "printf 'a\\0' >save; touch empty; mkfifo pipe; ./target save '' empty pipe . 'no such'")
    args = ("save", "", "empty", "pipe", ".", "no such")
    assert seen == [Request("target", args, {"save": b"a\0", "empty": b""})]


def test_a_reply_gives_streams_status_and_files(sandbox):
    sandbox.expose(lambda _: Observation(b"\xffout", b"err", 3, {"old": b"1", "new": b""}))
    result = sandbox.exec("echo longer >old; ./target old new", seconds=60)
    assert (result.stdout, result.stderr, result.status) == (b"\xffout", b"err", 3)
    assert sandbox.read("").files == {"old": b"1", "new": b""}


def test_a_call_leaves_its_input_unread(sandbox, shell):
    assert shell(sandbox, "printf 'a\\nb\\n' | while read word; do ./target $word; done") == "a\nb"


def test_a_command_works_from_anywhere_by_link_or_copy(sandbox, shell, seen):
    shell(sandbox, "cd /tmp; echo >f; ln -s /workspace/target t; cp /workspace/evidence .; ./t f; ./evidence")
    assert seen == [Request("target", ("f",), {"f": b"\n"}), Request("evidence", (), {})]


def test_an_unknown_command_never_reaches_the_handler(sandbox, seen):
    result = sandbox.exec("cp target other; ./other", seconds=60)
    assert (result.status, seen) == (REFUSED, [])
    assert b"target, evidence" in result.stderr


def test_a_command_cannot_be_overwritten_removed_or_renamed(sandbox, shell):
    changes = "chmod 777 target; echo >target; rm -f target; mv target away; touch new; mv -f new target"
    sandbox.exec(changes, seconds=60)
    assert shell(sandbox, "./target intact") == "intact"


def test_a_call_before_any_handler_is_refused(make):
    assert make(View(commands=("target",))).exec("./target", seconds=60).status == REFUSED


def test_an_argument_that_is_not_utf8_is_escaped_and_can_be_written(sandbox, shell):
    sandbox.expose(lambda request: Observation(request.args[0].encode(), files={request.args[0]: b"!"}))
    assert shell(sandbox, r"./target $'a\xff'; cat $'a\xff'") == r"a\xff!"


@pytest.mark.parametrize("name", ["unnamed", "absent/file", "target", "large"])
def test_a_file_that_cannot_be_written_back_is_a_refusal(make, name):
    sandbox = make(View(commands=("target",)), file_bytes=1000)
    sandbox.expose(lambda _: Observation(b"out", files={name: b"x" * 2000}))
    result = sandbox.exec("./target absent/file target large", seconds=60)
    assert (result.status, result.stdout) == (REFUSED, b"out")
    assert name.encode() in result.stderr
    assert "unnamed" not in sandbox.read("").files


@pytest.mark.costly
def test_a_call_at_the_limits_is_served(sandbox, shell, seen):
    shell(sandbox, "truncate -s 1M a b c d; ./target a b c d $(seq 60)")
    assert len(seen[0].args) == calls.MAX_ARGUMENTS
    assert seen[0].files == dict.fromkeys("abcd", bytes(MIB))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("./target $(seq 65)", b"more than 64 arguments"),
        ("truncate -s 1048577 a; ./target a", b"a is larger than 1048576 bytes"),
        ("truncate -s 1M a b c d; echo >e; ./target a b c d e", b"4194304 bytes in all"),
        ('a=$(printf %100000s); ./target "$a" "$a" "$a"', b"262144 bytes in all"),
        ("touch a; chmod 0 a; ./target a", b"a can't be read"),
    ],
)
@pytest.mark.costly
def test_a_call_past_a_limit_is_refused_without_an_action(sandbox, seen, command, message):
    result = sandbox.exec(command, seconds=60)
    assert (result.status, seen) == (REFUSED, [])
    assert message in result.stderr


@pytest.mark.costly
def test_a_reply_of_hundreds_of_megabytes_arrives_whole(sandbox, shell):
    data = bytes(range(251)) * 800_000
    sandbox.expose(lambda _: Observation(data))
    assert shell(sandbox, "./evidence | cksum") == "1318250815 200800000"


@pytest.mark.costly
def test_a_reply_that_is_being_read_slowly_blocks_no_other_call(sandbox, shell):
    large = Observation(b"line\n" * (8 * MIB))
    sandbox.expose(lambda request: large if request.command == "evidence" else Observation(b"served "))
    assert shell(sandbox, "./evidence | { read; ./target; wc -l; }") == f"served {8 * MIB - 1}"


@pytest.mark.costly
def test_crowds_of_clients_are_all_served_one_at_a_time(sandbox, shell):
    alone = threading.Lock()

    def measure(request):
        assert alone.acquire(blocking=False)
        alone.release()
        return Observation(b"%b:%d\n" % (request.args[0].encode(), sum(map(len, request.files.values()))))

    sandbox.expose(measure)
    output = shell(sandbox, "truncate -s 1M a b; for i in $(seq 150); do ./target $i a b & done; wait")
    assert set(output.split()) == {f"{number}:{2 * MIB}" for number in range(1, 151)}


@pytest.mark.costly
def test_garbage_on_the_socket_reaches_no_handler(sandbox, python, seen):
    code = r"""
for number, data in enumerate([
    b'GET / HTTP/1.1',
    b'\xff' * 64,
    request(b'target')[:-1],
    request(b'target') + b'more',
    request(b'target', b'no file field'),
    request(b'target', b'a\0', b''),
    request(b'target', *[b'a', b''] * 65),
    struct.pack('ii', 8, -1),
    struct.pack('ii', 8, -4),
    struct.pack('ii', 8, 99),
]):
    held = connect(data)
    subprocess.run(['./target', str(number)])
"""
    assert python(sandbox, CONNECT + code).split() == list("0123456789")
    assert [request.args for request in seen] == [(digit,) for digit in "0123456789"]


@pytest.mark.parametrize(
    "clients",
    [
        "[connect(b'') for _ in range(300)]",
        "[connect(struct.pack('i', 4 << 20) + bytes(100_000)) for _ in range(20)]",
        "[connect(request(b'evidence')) for _ in range(20)]",
    ],
    ids=["silent", "half sent", "never reading"],
)
@pytest.mark.costly
def test_stalled_clients_neither_block_a_call_nor_grow_the_driver(sandbox, python, monkeypatch, clients):
    monkeypatch.setattr(door, "_STALL_SECONDS", 0.3)
    sandbox.expose(lambda request: Observation(b"ok" * (1 if request.command == "target" else 4 * MIB)))
    tracemalloc.start()
    output = python(sandbox, f"{CONNECT}\nheld = {clients}; subprocess.run(['./target'])")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert output == "ok"
    assert peak < 64 * MIB


def test_an_exception_in_the_handler_ends_the_command_and_is_raised(sandbox, shell, processes):
    def spent(_):
        raise BudgetSpent("no actions left")

    sandbox.expose(spent)
    with pytest.raises(BudgetSpent):
        sandbox.exec("sleep 999 & ./target; touch later", seconds=60)
    assert (processes(sandbox), sandbox.read("").files) == (0, {})
    with pytest.raises(BudgetSpent):
        sandbox.run(["./target"], {}, seconds=60)
    assert shell(sandbox, "echo alive") == "alive"


def test_a_handler_can_use_this_sandbox_and_run_in_another(make, sandbox, shell):
    target = make(View(fixed={"program": b'#!/bin/sh\necho played >>"$1"'}))

    def play(request):
        assert sandbox.cpu_seconds() >= 0
        assert sandbox.read("").files == request.files
        return Observation(files=target.run(["./program", *request.args], request.files, seconds=60).files)

    sandbox.expose(play)
    assert shell(sandbox, "touch save; ./target save; ./target save; cat save") == "played\nplayed"


@pytest.mark.costly
def test_a_slow_handler_delays_no_time_limit_and_ended_clients_are_not_served(sandbox, shell, seen):
    release = threading.Event()

    def slow(request):
        seen.append(request.args)
        release.wait(60)
        return Observation()

    sandbox.expose(slow)
    assert sandbox.exec("./target a & ./target a & ./target a", seconds=1).stopped == "time"
    release.set()
    shell(sandbox, "./target b")
    assert seen == [("a",), ("b",)]
