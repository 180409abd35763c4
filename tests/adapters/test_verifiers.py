from itertools import count

from guests import episodes, says_in_turn, vf_eval
from providers import error, serve


def test_only_the_agents_own_endings_have_a_reward(tmp_path):
    """Three rollouts of a series on one task, one at a time. Each meets another fate at its first request."""
    fates = {0: error(400, "maximum context length exceeded"), 2: error(401, "no such key")}
    openings, usual = count(), says_in_turn("./budget")

    def script(request):
        is_opening = len(request.body["messages"]) == 2
        return fates.get(next(openings) if is_opening else None) or usual(request)

    taskset = {
        "source": "worlds",
        "level": 0,
        "out": tmp_path / "run",
        "settings": '{"family": "memory", "series": 2}',
    }
    flags = [word for name, value in taskset.items() for word in (f"--env.taskset.{name}", value)]
    with serve(script) as server:
        traces = vf_eval(tmp_path, server.url, "-n", 1, "-r", 3, "-c", 1, *flags)
    assert [(trace["ok"], trace["info"].get("outcome"), list(trace["rewards"])) for trace in traces] == [
        (True, "context_overflow", ["score"]),
        (False, None, []),
        (True, "gave_up", ["score"]),
    ]
    assert traces[2]["metrics"]["tokens"] == 440
    assert len({episode["task"] for episode in episodes(tmp_path / "run")}) == 1
