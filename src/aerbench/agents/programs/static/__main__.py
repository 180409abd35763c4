"""Writes the best guess that the workspace's files allow."""

import json
from pathlib import Path

from .guess import guess
from .machine import guess_machine


def main() -> None:
    manual = Path("MANUAL.md")
    samples = [path.read_bytes() for path in sorted(Path("samples").glob("*.sav"))]
    programs = {path.stem: path.read_bytes() for path in Path("samples").glob("*.bin")}
    text = manual.read_text() if manual.exists() else ""
    spec = guess_machine(text, programs) if text and "fibonacci" in programs else guess(text, samples)
    Path("submission").mkdir(exist_ok=True)
    Path("submission/semantic_spec.yaml").write_text(json.dumps(spec, indent=2) + "\n")


if __name__ == "__main__":
    main()
