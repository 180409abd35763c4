"""Decides, with an SMT solver, whether any run can tell a variant from its program."""

from aerbench.blueprint.proofs.prover import Prover, Scope, Verdict, Witness

__all__ = ["Prover", "Scope", "Verdict", "Witness"]
