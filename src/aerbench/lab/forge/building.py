"""Builds the gold program, and finds its executable and the data files that it needs."""

import re
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath

from aerbench.core.files import Files, is_native, under
from aerbench.core.sandbox import WORKSPACE, Result
from aerbench.lab.forge.choices import CHOICES, Choices
from aerbench.lab.forge.draft import Build, Draft, Finding
from aerbench.lab.forge.repository import is_aside, matching
from aerbench.suites.programs.halves import INSTALLED, PREFIX, ROOM
from aerbench.suites.programs.recipe import Recipe
from aerbench.suites.programs.workshop import Workshop

FAILS = "it doesn't build"
_STAGING = "staging"
_PROGRAMS = (
    r"find . -type f -perm -u+x ! -name '*.so*' ! -path '*/CMakeFiles/*' ! -path '*/target/*/*/*' "
    r"""-exec sh -c 'for each; do head -c 4 "$each" | grep -q ELF && echo "${each#./}"; done; true' - {} +"""
)
_LIBRARIES = r"find . \( -name 'lib*.a' -o -name 'lib*.so' \) ! -path '*/target/*' -printf '%f\n'"
_NO_DATA = re.compile(
    r"(s?bin|include|man|doc|info)/|lib[^/]*/(.*\.(a|la|pc|cmake)$|.*\.so)"
    r"|(share|etc)/(man|doc|info|bash.completion[^/]*|zsh|fish|locale|applications|icons|licenses|pkgconfig|cmake|vim)/"
)
_MAKE_GIVES_UP = r"g?make\S*: \*\*\* .*Error \d"
_CAUSES = {
    "its build wants the network": (
        r"(could not|couldn't|unable to) resolve|network is unreachable|name resolution|name or service not known"
        r"|failed to download|you're using offline mode|couldn't connect|connection refused|failed to connect"
        rf"|\b(curl|wget) (?=.*\n{_MAKE_GIVES_UP})",
        "Put what it downloads into the repository",
    ),
    "its build writes outside its folder": (
        rf"read-only file system|cannot (create|touch|open output)[a-z ]* \W?(?!{WORKSPACE}/)/",
        f"Give a `build` line in {CHOICES} that stays inside",
    ),
    "its build needs a program that this machine lacks": (r"(command )?not found$", "Install it"),
}
_LOG_CHARACTERS = 20_000


def built(draft: Draft, recipe: Recipe, choices: Choices) -> Draft:
    """With its build, or with the reason why there is none."""
    with closing(Workshop(draft.source, recipe)) as shop:
        result = shop.build(choices.build_seconds)
        log = (result.stdout + result.stderr).decode(errors="replace")[-_LOG_CHARACTERS:]
        draft = replace(draft, recipe=recipe, build=None, build_log=log)
        if result.status:
            return replace(draft, build_failure=_failure(result, log, choices))
        programs = shop.do(_PROGRAMS).stdout.decode(errors="replace").splitlines()
        shop.recipe = recipe = replace(
            recipe, executable=recipe.executable or _likeliest(programs, draft, choices)
        )
        if not (recipe.executable and (gold := shop.product())):
            return replace(draft, build_failure=_no_command(programs, choices))
        libraries = {
            name.partition(".")[0] for name in shop.do(_LIBRARIES).stdout.decode(errors="replace").split()
        }
        data = {**_installed(shop), **matching(draft.source, choices.data)}
    return replace(
        draft, recipe=recipe, build=Build(gold, data, tuple(sorted(libraries))), build_failure=None
    )


def _likeliest(programs: list[str], draft: Draft, choices: Choices) -> str:
    docs = b"".join((draft.docs or {}).values())

    def claim(path: str) -> tuple[bool, int]:
        name = PurePosixPath(path).name
        return name == draft.name, len(re.findall(rb"\b%s\b" % re.escape(name.encode()), docs))

    if choices.command:
        return next((path for path in programs if PurePosixPath(path).name == choices.command), "")
    commands = [path for path in sorted(programs) if not is_aside(path) or claim(path)[0]]
    return max(commands, key=claim, default="")


def _installed(shop: Workshop) -> Files:
    """Some makefiles ignore DESTDIR, so the prefix itself is read too."""
    shop.do(f"export DESTDIR={WORKSPACE}/{_STAGING}; {shop.recipe.install or ':'}")
    staged = under(PREFIX.removeprefix("/"), shop.sandbox.read(_STAGING, ROOM).files)
    files = {**staged, **shop.sandbox.read(INSTALLED, ROOM).files}
    return {path: data for path, data in files.items() if not (_NO_DATA.match(path) or is_native(data))}


def _failure(result: Result, log: str, choices: Choices) -> Finding:
    if result.stopped == "time":
        remedy = f"If it needs longer, give `build_seconds` in {CHOICES}."
        return Finding(
            "its build doesn't end", f"It was stopped after {choices.build_seconds:g} s. {remedy}", True
        )
    for criterion, (words, remedy) in _CAUSES.items():
        if found := re.search(rf"^.*({words}).*$", log, re.IGNORECASE | re.MULTILINE):
            return Finding(criterion, f"{found[0].strip()[:200]}. {remedy}.", True)
    # Make's own line gives only a status. The cause, or the command that was silent, comes before it.
    found = re.search(rf"^(.*\berror\b.*|.+(?=\n{_MAKE_GIVES_UP}))$", log, re.IGNORECASE | re.MULTILINE)
    said = (
        f"it hit the {result.stopped} limit"
        if result.stopped
        else found[0].strip()[:200]
        if found
        else result.last_words or f"It ends with status {result.status}"
    )
    return Finding(FAILS, f"{said}. Mend the source, or give `build` in {CHOICES}.", True)


def _no_command(programs: list[str], choices: Choices) -> Finding:
    left = f"The build left only {', '.join(programs[:5])}" if programs else "The build left no program"
    remedy = (
        f"If one is the command, name it as `executable` in {CHOICES}."
        if programs
        else "A library can't be forged."
    )
    is_final = not (programs or choices.build or choices.executable)
    return Finding("it has no command", f"{left}. {remedy}", True, is_final=is_final)
