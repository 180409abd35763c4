"""The stages: read the contract, find the container, fit each method, then the directory's checksum."""

import re
from dataclasses import dataclass, field
from random import Random

from ..checksum import Checksum, learn_envelope
from ..target import Stopped, Target
from .compression import Fit, Study
from .container import learn_container
from .packer.commands import Contract
from .packer.format import Format


@dataclass
class Findings:
    contract: Contract
    format: Format | None = None
    fits: dict[str, Fit] = field(default_factory=dict)
    checksum: Checksum | None = None
    stopped: str = ""


def read_contract(brief: str) -> Contract:
    def stated(pattern: str) -> str:
        if not (found := re.search(pattern, brief)):
            raise SystemExit(f"investigator: the brief doesn't state `{pattern}`.")
        return found[1]

    return Contract(
        methods=tuple(re.findall(r"`(\w+)`", stated(r"The methods are (.*)"))),
        parts=tuple(re.findall(r"(?m)^\| `(\w+)`", stated(r"what `test` verifies \|\n((?:\|.*\n)+)"))),
        slots=int(stated(r"0 to (\d+) files")),
        longest_name=int(stated(r"1 to (\d+) characters")),
        largest=int(stated(r"up to (\d+) bytes")),
    )


def investigate(target: Target, contract: Contract) -> Findings:
    findings, random = Findings(contract), Random(0)
    try:
        findings.format = form = learn_container(target, contract, random)
        for method in contract.methods:
            if method != "stored" and (fit := Study(target, form, method).fit(random)):
                findings.fits[method] = fit
        if "directory" in contract.parts:
            findings.checksum = learn_envelope(target, "test directory", form.blank, random).checksum
    except Stopped as stop:
        findings.stopped = str(stop)
    return findings
