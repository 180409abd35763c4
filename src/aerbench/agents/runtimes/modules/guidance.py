"""Shows the model a harness's own text, after the brief."""

from collections.abc import Sequence

from aerbench.agents.runtimes.module import Module, Section, Settings


class _Settings(Settings):
    text: str = ""


class Guidance(Module):
    settings_kind = _Settings
    settings: _Settings

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        text = self.settings.text.strip()
        return [*sections, Section(text)] if text else sections
