"""Writes the best guess that the workspace's files allow."""

import json
from pathlib import Path

from .guess import guess


def main() -> None:
    manual = Path("MANUAL.md")
    samples = [path.read_bytes() for path in sorted(Path("samples").glob("*.sav"))]
    spec = guess(manual.read_text() if manual.exists() else "", samples)
    Path("submission").mkdir(exist_ok=True)
    Path("submission/semantic_spec.yaml").write_text(json.dumps(spec, indent=2) + "\n")


if __name__ == "__main__":
    main()
