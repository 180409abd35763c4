"""The maker and the scripted model each have their own reading of the bulletin, and must agree."""

from dataclasses import replace

import pytest
from played_worlds import play, world_task

from aerbench.models.scripted.reading.notices import notice_in
from aerbench.models.scripted.reading.scopes import scope_of
from aerbench.suites.worlds.domain import domain_named, read_toml
from aerbench.suites.worlds.making.notices import Directive, Notice, directives
from aerbench.suites.worlds.scenario import Scope

WORDS = read_toml("notices")
SLOTS = {"jobs": "every order at Cork", "message": "message 4 of day 2", "days": "2 days"}
SLOTS |= {"channel": "Redvan", "person": "Elif", "quantity": 3, "first": 2, "day": 3, "price": 9}
HOLD = Directive("hold", Scope("Ardent"), 1, 1)
ORDERED = {"directive": HOLD}
APPOINTED = {"kind": "appoint", "scope": Scope(place="Cork")}
BY_DEPUTY = {"voice": "deputy", "directive": HOLD}


def withdrawal(number, **fields):
    return {"kind": "withdraw", "cites": (1, number), **fields}


@pytest.mark.parametrize(
    ("posted", "left"),
    [
        ([ORDERED, withdrawal(1)], {}),
        ([ORDERED, withdrawal(1, voice="none")], {1: HOLD}),
        ([ORDERED, withdrawal(1), withdrawal(2)], {1: HOLD}),
        ([ORDERED, {"kind": "prolong", "cites": (1, 1), "days": 2}], {1: replace(HOLD, last_day=3)}),
        ([ORDERED, {"kind": "prolong", "cites": (1, 1), "days": 2}, withdrawal(2)], {1: HOLD}),
        ([BY_DEPUTY, APPOINTED], {}),
        (
            [APPOINTED, BY_DEPUTY, {"kind": "dismiss"}, BY_DEPUTY],
            {2: replace(HOLD, remit=Scope(place="Cork"))},
        ),
        ([APPOINTED, BY_DEPUTY, ORDERED, {"kind": "disown"}], {3: HOLD}),
    ],
)
def test_later_notices_decide_what_is_left_of_earlier_ones(posted, left):
    notices = [Notice((1, number), 0, **{"kind": "direct", **each}) for number, each in enumerate(posted, 1)]
    assert {number: directive for (_, number), directive in directives(notices, 1).items()} == left


def test_every_wording_is_read_as_what_it_was_written_for():
    def worded(table, **slots):
        phrase = domain_named("stock").phrase
        return [(kind, phrase(t).format(**SLOTS, **slots)) for kind, ts in WORDS[table].items() for t in ts]

    for kind, request in worded("requests"):
        for frame, text in worded("frames", request=request):
            notice = notice_in(text)
            assert (notice.request.kind, notice.decided) == (kind, frame == "decided"), text
    for _, term in worded("terms"):
        assert notice_in(f"Please hold back every order at Cork. {term}").terms, term


def test_a_bound_is_the_same_in_either_wording():
    for one, other, inside, outside in (
        ("more than 9", "at least 10", 10, 9),
        ("at most 9", "fewer than 10", 9, 10),
    ):
        scope = scope_of(f"every order with {one} units")
        assert scope == scope_of(f"every order with {other} units")
        assert (scope.covers({"quantity": inside}), scope.covers({"quantity": outside})) == (True, False)


@pytest.mark.parametrize(
    ("family", "size"),
    [
        ("memory", {"series": 3}),
        ("expiry", {"series": 3}),
        ("revision", {"horizon": 80}),
        ("shared", {"horizon": 80}),
        ("long", {"horizon": 100}),
    ],
)
def test_careful_reading_succeeds_at_full_volatility(family, size):
    assert play(world_task(family, volatility=1, **size))[0].solved
