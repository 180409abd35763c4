"""`aer forge` and `aer review`."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from pydantic import ValidationError

from aerbench.api.options import check_options
from aerbench.core.errors import InputError
from aerbench.core.files import write_durably
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.task import Task, is_task
from aerbench.core.yaml_text import read_enough
from aerbench.lab.arms import check_model
from aerbench.lab.forge import forging
from aerbench.lab.forge.card import CARD, ForgeCard, card_so_far
from aerbench.lab.forge.choices import CHOICES, read_choices
from aerbench.lab.forge.criteria import Criterion, read_criteria, save_criterion
from aerbench.lab.forge.draft import Draft, Round
from aerbench.lab.forge.fetching import read_source, with_crates
from aerbench.lab.forge.folder import PAGE, ForgeFolder
from aerbench.lab.forge.repository import code_of
from aerbench.lab.forge.work import Terms
from aerbench.lab.study import Arm
from aerbench.report.html.forge_card import render_card
from aerbench.sandbox import open_sandbox
from aerbench.suites.programs.halves import part_of


@dataclass(frozen=True)
class Review:
    card: ForgeCard
    history: tuple[Round, ...]
    artefacts: tuple[Path, ...]
    desk: Path | None
    """Where a task that waits can be changed."""


def forge(
    source: str | PathLike[str],
    *,
    out: str | PathLike[str],
    mutate: bool = False,
    secret: str | None = None,
    config: str | PathLike[str] | None = None,
    terms: Terms = Terms(),
) -> ForgeCard:
    """Makes a task of a folder or a git address or, with `mutate`, of a forged task. The same call again resumes."""
    check_options(secret=secret, jobs=None)
    _check(terms)
    if secret is not None and not mutate:
        raise InputError("--secret decides how a program is mutated. Add --mutate, or leave it out.")
    folder, key = ForgeFolder(Path(out)), Key.from_secret(secret or fresh_secret()).child("variant")
    if is_task(Path(source)):
        if config:
            raise InputError(f"{source} is already forged, so --config can't change it. Leave it out.")
        return _varied(Path(source), folder, key if mutate else None, terms)
    if draft := ForgeFolder(Path(source)).draft():
        raise InputError(f"{source} is a task that is {draft.verdict}. `aer review` shows where it stands.")
    name, files = read_source(str(source), folder.path)
    if mutate and code_of(files) and not any(path.endswith(".c") for path in code_of(files)):
        raise InputError(f"{name} isn't written in C, and only C can be mutated. Leave out --mutate.")
    choices = read_enough(Path(config)) if config else files.get(CHOICES, b"")
    read_choices(choices, str(config or Path(source, CHOICES)))
    fresh = Draft(name=name, source=files, choices=choices, variant_key=key.material if mutate else None)
    with folder.locked():
        draft = folder.draft()
        if draft and _resumes(draft, fresh, is_secret_given=secret is not None):
            card = folder.card() or forging.finish(folder, draft, terms)
        elif is_task(folder.path):
            raise InputError(
                f"{out} holds a task of another source, settings or secret. Choose another --out."
            )
        else:
            card = forging.finish(
                folder, replace(fresh, source=with_crates(files), given=fresh.fingerprint), terms
            )
        return _shown(folder, card)


def _resumes(draft: Draft, fresh: Draft, *, is_secret_given: bool) -> bool:
    """An unfinished task starts afresh once its source or its settings have been mended."""
    keys = draft.variant_key, fresh.variant_key
    return draft.given == fresh.fingerprint and (
        keys[0] == keys[1] if is_secret_given else all(keys) == any(keys)
    )


def _varied(source: Path, folder: ForgeFolder, key: Key | None, terms: Terms) -> ForgeCard:
    if key is None:
        raise InputError(f"{source} is already a task. Add --mutate for a fresh variant of it.")
    original = Task.load(source)
    if CARD not in original.private:
        raise InputError(f"{source} is not a task that `aer forge` made.")
    if is_task(folder.path):
        raise InputError(f"{folder.path} already holds a task. Choose another --out.")
    with folder.locked():
        return _shown(
            folder, forging.publish_variant(folder, original, part_of(original, ForgeCard, CARD), key, terms)
        )


def review(
    task: str | PathLike[str],
    *,
    approve: bool = False,
    reject: str | None = None,
    instruct: str | None = None,
    terms: Terms = Terms(),
) -> Review:
    """Shows a forged task's state, after at most one decision on it."""
    folder = ForgeFolder(Path(task))
    if not folder.own.is_dir():
        raise InputError(f"{task} is not a folder that `aer forge` made.")
    if approve + (reject is not None) + (instruct is not None) > 1:
        raise InputError("--approve, --reject and --instruct are three decisions. Give one.")
    if instruct is not None and not terms.model:
        raise InputError("an instruction is for a doctor that is a model. Add --model PROVIDER/NAME.")
    _check(terms)
    with folder.locked():
        draft, card = folder.draft(), folder.card()
        if draft is None and (card is None or approve or reject is not None or instruct is not None):
            raise InputError(
                f"{task} has no draft to decide on. Review the task that it was made from, or forge it again."
            )
        if draft and approve:
            if draft.verdict != "waiting":
                raise InputError(f"{task} is {draft.verdict}, and only a task that waits can be approved.")
            card = forging.approved(folder, draft, terms)
        elif draft and reject is not None:
            card = forging.rejected(folder, draft, reject)
        elif draft and instruct is not None:
            card = forging.instructed(folder, draft, terms, instruct)
        draft = folder.draft()
        card = card or (card_so_far(draft) if draft else None)
        assert card
        places = (
            folder.path / "public",
            folder.path / "private",
            folder.own / "build.log",
            *folder.own.glob("*/*/*.jsonl"),
        )
        return Review(
            _shown(folder, card),
            draft.history if draft else (),
            tuple(path for path in places if path.exists()),
            folder.desk if card.verdict == "waiting" else None,
        )


def add_criterion(
    text: str, *, stage: str, contains: str | None = None, criteria: Path | None = None
) -> Path:
    """Saves it for later judges, and returns the file that holds it."""
    try:
        return save_criterion(
            Criterion.model_validate({"stage": stage, "text": text, "contains": contains}), criteria
        )
    except ValidationError as error:
        raise InputError(
            f"the criterion's {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}."
        ) from None


def _check(terms: Terms) -> None:
    if terms.model:
        check_model(Arm("shell", agent="shell", model=terms.model), run_has_cost_limit=False)
    elif terms.solver_runs:
        raise InputError("--solver-runs needs a model. Add --model PROVIDER/NAME.")
    read_criteria(terms.criteria)
    open_sandbox().close()


def _shown(folder: ForgeFolder, card: ForgeCard) -> ForgeCard:
    write_durably(folder.path / PAGE, render_card(card))
    return card
