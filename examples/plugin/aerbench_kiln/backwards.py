"""A transform for `syn-ledger`. It is never imported: its text runs in the sandbox, behind the firewall."""

CHANGES = ["ranking"]


def forward(shown, random):
    shown["surfaces"]["ranking"].reverse()
    return shown


inverse = forward
