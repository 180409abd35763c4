"""Investigates the workspace's target, by the inquiry that fits the commands in its brief."""

from pathlib import Path

from . import archive, cases, sim, vm

_INQUIRIES = {
    "./target month ": sim.main,
    "./target run ": vm.main,
    "./target pack ": archive.main,
    "./target post ": cases.main,
    "./target press ": cases.main,
}


def main() -> None:
    brief = Path("TASK.md").read_text()
    for command, inquire in _INQUIRIES.items():
        if command in brief:
            return inquire()
    raise SystemExit("investigator: it knows no inquiry for this program's commands.")


if __name__ == "__main__":
    main()
