"""The guides' commands run, every other command of the docs parses, and every link leads somewhere."""

import os
import re
import shlex
import shutil

import pytest
import typer
from bench import aer
from forging import forged
from guests import ROOT

from aerbench.cli import app

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]


def commands(page):
    for line in re.findall(r"^    (?:\.venv/bin/)?aer (.+)", page.read_text().replace("\\\n", ""), re.M):
        yield shlex.split(re.split(r" {3,}(?![ -])", line)[0], comments=True)


@pytest.mark.parametrize("page", [page for page in PAGES if "guide" in page.name], ids=lambda page: page.stem)
def test_a_guides_commands_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for words in commands(page):
        if words[:2] == ["forge", "example"]:
            # The same program, which the forge's own tests have forged with a shorter search.
            shutil.copytree(forged("tally")[0], tmp_path / words[-1])
            continue
        done = aer(*(word.replace("$PWD", str(tmp_path)) for word in words), cwd=tmp_path)
        assert done.returncode == 0, (words, done.stderr)


def test_every_command_of_the_docs_parses():
    program, found = typer.main.get_command(app), [words for page in PAGES for words in commands(page)]
    for name, *rest in found:
        program.commands[name].make_context(name, rest)
    assert len(found) > 60


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES if os.path.relpath(page, ROOT) not in readme] == ["README.md"]
