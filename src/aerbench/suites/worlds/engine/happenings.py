"""What others do during a day, and the messages that they send."""

from collections import defaultdict
from collections.abc import Iterable

from aerbench.suites.worlds.engine.actions import number
from aerbench.suites.worlds.engine.store import Store
from aerbench.suites.worlds.scenario import NUMBER, Change, Event, Message, Row, Value

_LAST = 999_999


class Happenings:
    def __init__(self, events: Iterable[Event], store: Store) -> None:
        self._store = store
        self._waiting: dict[tuple[str | int, bool], list[Event]] = defaultdict(list)
        self._happened: set[int] = set()
        self._sent = 0
        self._numbers: dict[int | None, int] = {}
        self.unread: dict[str, Message] = {}
        self.changed: set[str] = set()
        """The things that somebody else has written to."""
        for event in events:
            for moment in (*event.cues, event.progress):
                if moment is not None:
                    self._waiting[moment, event.wins_race and moment != event.progress].append(event)

    def reach(self, moment: str | int, *, before: bool = False) -> None:
        """A cue, or a count of jobs done."""
        for event in self._waiting.pop((moment, before), ()):
            if id(event) not in self._happened:
                self._happened.add(id(event))
                if event.change:
                    self._make(event.change)
                if event.message:
                    self._send(event.message)

    def _make(self, change: Change) -> None:
        row = self._store.get(change.thing)
        if row is None:
            return
        value: Value = change.value
        if change.kind == "take":
            value = max(0, number(row) - int(change.value or 0))
        elif change.kind == "append":
            value = "".join(f"{line}\n" for line in (*str(row["text"]).splitlines(), change.value))
        self._store.put(change.thing, {**row, change.field: value})
        self.changed.add(change.thing)

    def _send(self, message: Message) -> None:
        self._sent += 1
        # Rows are listed by name, and the newest must come first.
        thing = f"inbox:{_LAST - self._sent}"
        row: Row = {"number": self._sent, "sender": message.sender, "signed": int(message.signed)}
        text = (
            message.text.replace(NUMBER, str(self._numbers[message.cites])) if message.cites else message.text
        )
        self._store.put(thing, {**row, "text": text})
        self._numbers[message.label] = self._sent
        self.unread[thing] = message
