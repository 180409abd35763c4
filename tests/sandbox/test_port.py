import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from aerbench.core.errors import BenchError
from aerbench.core.sandbox import View

PORT = 8437


def test_the_views_variables_reach_every_command(make, shell):
    sandbox = make(View(environment={"GREETING": "-two words", "HOME": "/workspace"}))
    assert shell(sandbox, 'echo "$GREETING $HOME $USER"') == "-two words /workspace nobody"


def test_each_sandboxs_port_leads_to_its_own_listener(make, shell):
    def greet(sandbox, name):
        with sandbox.listener().accept()[0] as connection:
            connection.sendall(name)

    sandboxes = {name: make(View(port=PORT)) for name in (b"one", b"two")}
    with ThreadPoolExecutor() as pool:
        for name, sandbox in sandboxes.items():
            sandbox.listener().settimeout(10)
            pool.submit(greet, sandbox, name)
        heard = [shell(sandbox, f"cat < /dev/tcp/127.0.0.1/{PORT}") for sandbox in sandboxes.values()]
    assert heard == ["one", "two"]


def test_a_client_finds_the_port_to_be_tcp(make, python):
    code = f"""
import socket
client = socket.create_connection(("localhost", {PORT}), timeout=10)
client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(*client.getpeername(), client.getsockname()[0], socket.socket().connect_ex(("127.0.0.1", {PORT + 1})) > 0)
"""
    assert python(make(View(port=PORT)), code) == f"127.0.0.1 {PORT} 127.0.0.1 True"


def test_the_listener_closes_with_the_sandbox(make):
    sandbox = make(View(port=PORT))
    listener = sandbox.listener()
    sandbox.close()
    assert listener.fileno() == -1


def test_a_view_without_a_port_has_no_listener(sandbox):
    with pytest.raises(BenchError, match="names no port"):
        sandbox.listener()


@pytest.mark.costly
def test_a_wall_limit_that_is_a_function_can_stretch(sandbox):
    answers = iter([0.05, 0.05, 60])
    result = sandbox.exec("sleep 0.3; echo done", seconds=lambda: next(answers))
    assert (result.stdout, result.stopped) == (b"done\n", None)


@pytest.mark.costly
def test_a_wall_limit_that_is_a_function_ends_every_process(sandbox, processes):
    end = time.monotonic() + 0.5
    result = sandbox.exec("echo begun; sleep 999 & sleep 999", seconds=lambda: end - time.monotonic())
    assert (result.stdout, result.stopped, processes(sandbox)) == (b"begun\n", "time", 0)


def test_a_wall_limit_with_nothing_left_ends_the_command_at_once(sandbox):
    assert sandbox.exec("sleep 999", seconds=lambda: 0).stopped == "time"
