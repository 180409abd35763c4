"""The parts of the bench that depend on which sandbox there is."""

from contextlib import closing

import pytest

from aerbench.api import diagnosing
from aerbench.core.conditions import Conditions
from aerbench.core.errors import InputError
from aerbench.core.sandbox import View
from aerbench.models.endpoint import PORT
from aerbench.models.endpoint.server import Server
from aerbench.sandbox import choosing
from aerbench.suites import suite_named


def test_the_model_endpoint_answers_on_the_port(make, shell):
    sandbox = make(View(port=PORT))
    with closing(Server(sandbox.listener(), lambda exchange: exchange.reply(200, b"served"))):
        ask = f"exec 3<>/dev/tcp/127.0.0.1/{PORT}; printf 'GET / HTTP/1.1\\r\\n\\r\\n' >&3; cat <&3"
        assert shell(sandbox, ask).endswith("served")


def test_the_doctor_names_the_sandbox_and_finds_nothing_in_reach(make, kind, monkeypatch):
    monkeypatch.setattr(diagnosing, "open_sandbox", make)
    monkeypatch.setattr(diagnosing, "chosen_sandbox", lambda: kind)
    assert diagnosing._sandbox().startswith(f"{kind} works")


def test_programs_are_refused_by_name_before_any_episode_without_bubblewrap(monkeypatch):
    monkeypatch.setattr(choosing, "chosen_sandbox", lambda: "landlock")
    with pytest.raises(InputError, match="`programs`, needs the bubblewrap sandbox"):
        suite_named("programs").require(Conditions())
