"""`archive`: Satchel, a packer and unpacker with a secret format."""

import re
from collections.abc import Iterator, Mapping, Sequence

from aerbench.blueprint import Machine, Step
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.archive.design import SIGNATURE, STORED, base_design
from aerbench.suites.archaeology.archive.pack_tests import SLACK_PERCENT, pack_behaviours
from aerbench.suites.archaeology.archive.secret import drawn_design, mutations_of
from aerbench.suites.archaeology.archive.tending_tests import tending_behaviours
from aerbench.suites.archaeology.archive.unpack_tests import unpack_behaviours
from aerbench.suites.archaeology.archive.workshop import PATH, Member, Workshop, on, packing, unpacking
from aerbench.suites.archaeology.archive.worlds import COMMAND, INPUTS, LIMITS, SITE, design_of, world_of
from aerbench.suites.archaeology.circuit.drawing import draw_circuitry, example_circuitry
from aerbench.suites.archaeology.circuit.model import Play
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Behaviour
from aerbench.suites.archaeology.host import Host
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import World

_ACTIONS_FOR_THE_CONTAINER = 600
_ACTIONS_PER_METHOD = 600
_PLAIN_TEXT = b"Pack my box with five dozen jugs.\n" * 3 + b"-" * 40 + b"\n"


class Archive(Host):
    name = "archive"
    summary = "a packer and unpacker: recover its container, compression and checksums"
    keeps_state = False
    path = PATH
    cue = "Its *cue* is the `job`."
    commands: Mapping[str, Sequence[str]] = {COMMAND: INPUTS, SITE.command: (SITE.variable,)}
    wanted_checksum: re.Pattern[bytes] | None = None
    """Only `test` verifies checksums, so a wrong one fails no other case."""

    def own_actions(self, settings: Settings) -> int:
        return _ACTIONS_FOR_THE_CONTAINER + _ACTIONS_PER_METHOD * len(base_design(settings).methods)

    def base(self, settings: Settings) -> World:
        circuitry = example_circuitry(SITE, settings)
        return world_of(base_design(settings, circuitry.stored), circuitry)

    def mutated(self, settings: Settings, stream: Stream) -> World:
        circuitry = draw_circuitry(SITE, settings, stream)
        design = drawn_design(settings, circuitry.stored, stream)
        return world_of(design, circuitry, tuple(mutations_of(design)))

    def own_text(self, template: str, settings: Settings) -> str:
        world = self.base(settings)
        return render(
            template,
            design=design_of(world),
            circuitry=world.circuitry,
            slack=SLACK_PERCENT,
            signature=SIGNATURE.decode(),
            **LIMITS,
        )

    def samples(self, examiner: Examiner, stream: Stream) -> Files:
        shop, samples = Workshop(examiner, stream), {}
        for method in shop.design.methods:
            members = [
                Member("readme", STORED, _PLAIN_TEXT),
                Member("text", method.name, _PLAIN_TEXT),
                Member("data", method.name, method.codec.compressible(stream, 200)),
            ]
            samples[f"{method.name}.stch"] = shop.packed(members)
        return samples

    def subject(self, args: Sequence[str]) -> str | None:
        return args[1] if len(args) > 1 else None

    def steps(self, invocation: Invocation) -> Sequence[Step] | None:
        match invocation.args:
            case ["status", _]:
                return ()
            case [SITE.command, _, *jobs]:
                return [Step(SITE.command, {SITE.variable: job}) for job in jobs]
        return None

    def played(self, examiner: Examiner, play: Play) -> Invocation:
        return on(examiner.file(play.values), SITE.command, *map(str, play.cues))

    def predict(self, machine: Machine, invocation: Invocation) -> Files | None:
        args, path = invocation.args, self.subject(invocation.args)
        if path is None or path not in invocation.files or args[0] != COMMAND:
            return super().predict(machine, invocation)
        return {name: _extracted(machine, invocation.files[path], name) for name in args[2:]}

    def has_many_answers(self, args: Sequence[str]) -> bool:
        return tuple(args[:1]) == ("pack",) and any(method != STORED for method in args[2::2])

    def own_behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        shop = Workshop(examiner, stream)
        return [*pack_behaviours(shop), *unpack_behaviours(shop), *tending_behaviours(shop)]

    def own_ordinary(self, examiner: Examiner, stream: Stream) -> list[Invocation]:
        shop = Workshop(examiner, stream)
        files = [shop.file(method.name, _PLAIN_TEXT) for method in shop.design.methods]
        return [unpacking(shop.packed([file]), [file]) for file in files]

    def own_experiments(self, examiner: Examiner, stream: Stream, rule: int | None) -> Iterator[Invocation]:
        shop = Workshop(examiner, stream)
        while True:
            if rule:
                yield shop.unpacking([shop.coded(shop.design.methods[rule - 1])])
                # A near miss may fire on another method's records.
                yield shop.unpacking([shop.stored()])
                continue
            yield shop.unpacking(shop.assorted())
            stored = [shop.stored(stream.between(0, 300)) for _ in range(2)]
            yield packing(stored)
            yield on(shop.crafted(stored), "test", shop.design.parts[-1])

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation | None:
        """The rules read the archive itself, so no run gives them inputs apart from its fields."""
        return None


def _extracted(machine: Machine, archive: bytes, name: str) -> bytes:
    machine.reset()
    machine.load(archive)
    fired = machine.apply(COMMAND, {"archive": archive, "name": name, "content": b""})
    # A missing specification has no rules, and no inputs either.
    return bytes(machine["content"]) if fired else b""
