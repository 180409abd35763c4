from typer import Exit

from aerbench.cli.options import AsJson, print_json


def command(as_json: AsJson = False) -> None:
    """Say what works on this machine, and what to install."""
    from aerbench.api.diagnosing import doctor
    from aerbench.report.terminal import show_table

    findings = doctor()
    ok = all(finding.ok for finding in findings if finding.needed)
    if as_json:
        print_json({"ok": ok, "checks": findings})
    else:
        show_table(
            ("check", "", "detail"),
            [(f.name, "ok" if f.ok else "FAILED" if f.needed else "missing", f.detail) for f in findings],
        )
    raise Exit(0 if ok else 1)
