"""One challenge: offers, the firewall, the discovery set, and then confirmation on tasks of the round's own."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from aerbench.core.presentation import Written
from aerbench.lab.evolution.confirmation import decide
from aerbench.lab.evolution.evaluator import Evaluator, Split
from aerbench.lab.evolution.exposure import exposed_parts, parts_of
from aerbench.lab.evolution.gains import Gains, figure, mean
from aerbench.lab.evolution.results import Challenge, Confirmation, Tried
from aerbench.lab.evolution.roles import MOST_OFFERS, Arena, Challenger, Offers
from aerbench.lab.evolution.splits import Splits
from aerbench.lab.evolution.terms import RELEASED, Contender, Protocol, Terms
from aerbench.lab.evolution.traces import traces_of
from aerbench.lab.presenting import presenter_of
from aerbench.suites import suite_named
from aerbench.transforms.written.firewall import Rejected, shown_of

_EXAMPLES = 3
_EXAMPLE_LINES, _EXAMPLE_WIDTH = 200, 400


@dataclass(frozen=True)
class Court:
    terms: Terms
    evaluator: Evaluator
    splits: Splits
    challenger: Challenger

    def challenge(
        self, harness: Contender, number: int = 1, archive: Sequence[Protocol] = ()
    ) -> tuple[Challenge, Protocol | None]:
        """With the transform, if it was confirmed."""
        if harness.arm == self.terms.original.arm:
            return Challenge(
                harness.name, "Nothing was tried: it is the original, and has no gain to lose.", ()
            ), None
        offers, protocols = self._offers(harness, number, archive)
        final = self._tried(harness, protocols, self.splits.discovery.trials)
        names = {each.transform for each in final}
        tried = [*final, *(each for each in offers.tried if each.transform not in names)]
        tried.sort(key=lambda each: (each.destroyed is None, -(each.destroyed or 0)))
        released = self._gains(self.splits.discovery, harness, []).under(RELEASED)
        found = Challenge(harness.name, offers.searched, tuple(tried), released)
        pairs = [
            (each.destroyed, protocol)
            for each, protocol in zip(final, protocols, strict=True)
            if each.destroyed is not None
        ]
        most, frozen = max(pairs, key=lambda pair: pair[0], default=(0, RELEASED))
        if not pairs or (most <= 0 and not self.terms.offered):
            return found, None
        try:
            self.evaluator.surfaces(self.splits.evolution, frozen)
            confirmation = self._confirm(harness, frozen, number)
        except Rejected as reason:
            late = (
                replace(each, destroyed=None, rejected=str(reason)) if each.transform == frozen.name else each
                for each in tried
            )
            return replace(found, tried=tuple(late), frozen=frozen.name), None
        found = replace(
            found,
            frozen=frozen.name,
            code="\n".join(each.code for each in frozen.written),
            confirmation=confirmation,
        )
        if not confirmation.confirmed:
            return found, None
        parts = exposed_parts(
            harness, self.terms.original, frozen, self.evaluator, self._for_exposure, self.terms.eta
        )
        before, after = (self._glimpse(harness, each) for each in (RELEASED, frozen))
        return replace(found, before=before, after=after, parts=parts), frozen

    @property
    def _for_exposure(self) -> Split:
        return replace(
            self.splits.discovery, trials=max(self.terms.trials.discovery, self.terms.trials.confirmation)
        )

    def _offers(
        self, harness: Contender, number: int, archive: Sequence[Protocol]
    ) -> tuple[Offers, list[Protocol]]:
        if self.terms.offered:
            return Offers((), "Only the transforms that were given were tried."), list(self.terms.offered)
        offers = self.evaluator.folder.once(
            f"offers {number}", Offers, lambda: self.challenger.offer(self._arena(harness, number, archive))
        )
        known = {written.code for each in archive for written in each.written}
        taken = {RELEASED.name, *(each.name for each in archive)}
        new = [each for each in offers.transforms[:MOST_OFFERS] if each.code not in known]
        return offers, [
            Protocol.of(replace(each, name=f"{each.name}-{number}") if each.name in taken else each)
            for each in new
        ]

    def _arena(self, harness: Contender, number: int, archive: Sequence[Protocol]) -> Arena:
        split, original = self.splits.discovery, self.terms.original
        shown = [(task, presenter_of(task).presentation(task)) for task in split.tasks[:_EXAMPLES]]
        mine, theirs = (parts.files if (parts := parts_of(each)) else {} for each in (harness, original))
        return Arena(
            round=number,
            harness=mine,
            original=theirs,
            archive=[written for each in archive for written in each.written],
            eta=self.terms.eta,
            trials=split.trials,
            knobs=shown[0][1].knobs,
            examples=[shown_of(*each) for each in shown],
            flaw=self._flaw,
            destroyed=lambda transforms, trials: self._tried(
                harness, list(map(Protocol.of, transforms)), trials
            ),
            traces=lambda: (
                traces_of(self.evaluator, split, harness, RELEASED),
                traces_of(self.evaluator, split, original, RELEASED),
            ),
        )

    def _flaw(self, transform: Written | Protocol) -> str | None:
        try:
            protocol = Protocol.of(transform) if isinstance(transform, Written) else transform
            self.evaluator.surfaces(self.splits.discovery, protocol)
        except Rejected as reason:
            return str(reason)
        return None

    def _tried(self, harness: Contender, protocols: Sequence[Protocol], trials: int) -> list[Tried]:
        flaws = {each: self._flaw(each) for each in protocols}
        valid = [each for each in protocols if not flaws[each]]
        gains = self._gains(replace(self.splits.discovery, trials=trials), harness, valid)
        return [
            Tried(each.name, None, rejected=flaws[each])
            if flaws[each]
            else Tried(each.name, mean(gains.destroyed(each)), trials)
            for each in protocols
        ]

    def _gains(self, split: Split, harness: Contender, protocols: Sequence[Protocol]) -> Gains:
        original = self.terms.original
        return Gains(
            self.evaluator.scores(split, [harness, original], [RELEASED, *protocols]), harness, original
        )

    def _confirm(self, harness: Contender, frozen: Protocol, number: int) -> Confirmation:
        def gains(look: int) -> Gains:
            return self._gains(self.splits.confirmation(number, look), harness, [frozen])

        terms = self.terms
        decision = decide(
            lambda look: gains(look).destroyed(frozen),
            looks=self.splits.looks,
            eta=terms.eta,
            alpha=terms.alpha / terms.rounds,
            rule=terms.rule,
        )
        last = gains(decision.look)
        destroyed, under = last.destroyed(frozen), (last.under(RELEASED), last.under(frozen))
        return Confirmation(
            decision.confirmed, len(destroyed), figure(destroyed, 2), decision.p_value, decision.level, under
        )

    def _glimpse(self, harness: Contender, protocol: Protocol) -> tuple[str, ...]:
        job = self.evaluator.jobs(self.splits.discovery, harness, protocol)[0]
        with closing(job.transform.wrap(suite_named(job.task.card.suite).open(job.staged, 0))) as environment:
            text = presenter_of(job.task).glimpse(job.staged, environment)
        return tuple(line[:_EXAMPLE_WIDTH] for line in text.split("\n")[:_EXAMPLE_LINES])
