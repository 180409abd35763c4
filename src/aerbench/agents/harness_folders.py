"""A harness as a folder: `harness.yaml`, `prompt.md` and `hooks/*.py`. It is stored like any other, as one text."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import yaml

from aerbench.agents.runtimes.harness import read_harness
from aerbench.agents.runtimes.modules.hooks import HOOK_NAME
from aerbench.core.errors import InputError
from aerbench.core.files import Files, TreeLimits
from aerbench.core.yaml_form import Form

SETTINGS, PROMPT, HOOKS = "harness.yaml", "prompt.md", "hooks"
LIMITS = TreeLimits(entries=200, depth=3, file_bytes=128 * 2**10, total_bytes=512 * 2**10)
_PAGE = "docs/harnesses.md"
_HOOK = re.compile(rf"{HOOKS}/({HOOK_NAME})\.py")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class Parts:
    values: Mapping[str, Any]
    """Of `harness.yaml`."""
    prompt: str = ""
    hooks: Mapping[str, str] = field(default_factory=dict)
    """Code, by name. They run in the order of their names."""

    @classmethod
    def of_files(cls, files: Files, name: str) -> Self:
        """Other files, such as notes, are no part of it."""
        named = {path.lower().replace(".yml", ".yaml"): (path, data) for path, data in files.items()}
        texts = {
            key: _text(f"{name}/{path}", data)
            for key, (path, data) in named.items()
            if key in (SETTINGS, PROMPT) or key.endswith(".py")
        }
        if not texts:
            raise InputError(
                f"{name} is no harness: it has no {SETTINGS}, {PROMPT} or {HOOKS}/*.py. See {_PAGE}."
            )
        hooks = {}
        for key in sorted(key for key in texts if key.endswith(".py")):
            if not (found := _HOOK.fullmatch(key)):
                raise InputError(f"{name}/{named[key][0]} would never run. Give it a plain name in {HOOKS}/.")
            hooks[found[1]] = _parsed(f"{name}/{named[key][0]}", texts[key])
        form = Form(texts.get(SETTINGS, "extends: g3").encode(), f"{name}/{SETTINGS}", _PAGE)
        if not isinstance(form.values, dict):
            raise InputError(
                f"{name}/{SETTINGS} must be a mapping with keys such as `extends` and `modules`."
            )
        read_harness(form)
        own = cls.of_values(form.values)
        return cls(
            own.values,
            "\n".join(filter(None, [own.prompt, texts.get(PROMPT, "").strip()])),
            {**own.hooks, **hooks},
        )

    @classmethod
    def of_values(cls, values: Mapping[str, Any]) -> Self:
        """The opposite of `text`."""
        settings, modules = dict(values.get("settings", {})), values.get("modules", [])
        prompt = settings.pop("guidance", {}).get("text", "")
        hooks = {each["name"]: each["code"] for each in settings.pop("hooks", {}).get("files", [])}
        modules = modules.replace(",", " ").split() if isinstance(modules, str) else modules
        rest = {
            **values,
            "modules": [name for name in modules if name not in ("guidance", "hooks")],
            "settings": settings,
        }
        return cls({key: value for key, value in rest.items() if value}, prompt, hooks)

    @property
    def text(self) -> str:
        added: dict[str, object] = {"guidance": {"text": self.prompt}} if self.prompt else {}
        if self.hooks:
            added["hooks"] = {
                "files": [{"name": name, "code": code} for name, code in sorted(self.hooks.items())]
            }
        values = {
            **self.values,
            "modules": [*self.values.get("modules", []), *added],
            "settings": {**self.values.get("settings", {}), **added},
        }
        text = json.dumps(values, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        # It is read back as YAML, which takes these only as escapes.
        return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)

    @property
    def files(self) -> Files:
        texts = {
            SETTINGS: yaml.safe_dump(dict(self.values), allow_unicode=True),
            PROMPT: self.prompt and f"{self.prompt}\n",
            **{f"{HOOKS}/{name}.py": code for name, code in self.hooks.items()},
        }
        return {name: text.encode() for name, text in texts.items() if text}


def _text(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as that.") from None


def _parsed(name: str, code: str) -> str:
    """It is only parsed here, so that a slip is one error and not a crash in each episode."""
    try:
        ast.parse(code)
    except SyntaxError as error:
        raise InputError(f"{name}, line {error.lineno}: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"{name} holds a NUL, or is nested too deeply.") from None
    return code
