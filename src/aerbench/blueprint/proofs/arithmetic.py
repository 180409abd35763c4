"""The language's operators on integers, as terms."""

from aerbench.blueprint.proofs.terms import FALSE, ZERO, GaveUp, Term, Terms, known, word

_PLAIN = {"+": "bvadd", "-": "bvsub", "*": "bvmul", "&": "bvand", "|": "bvor", "^": "bvxor"}
_SHIFTS = {"<<": "bvshl", ">>": "bvashr"}


def calculated(terms: Terms, name: str, args: list[Term]) -> tuple[Term, Term]:
    """The result, and when working it out is a fault."""
    match name, args:
        case _, [left, right] if name in _PLAIN:
            return terms.apply(_PLAIN[name], left, right), FALSE
        case _, [left, right] if name in _SHIFTS:
            return terms.apply(_SHIFTS[name], left, right), terms.less(right, ZERO)
        case "//" | "%", [left, right]:
            return _divided(terms, name, left, right), terms.equal(right, ZERO)
        case "not", [value]:
            return terms.number(terms.negated(terms.truth(value))), FALSE
        case "abs", [value]:
            return terms.choice(terms.less(value, ZERO), terms.apply("bvsub", ZERO, value), value), FALSE
        case "least", [left, right]:
            return terms.choice(terms.less(left, right), left, right), FALSE
        case "most", [left, right]:
            return terms.choice(terms.less(right, left), left, right), FALSE
        case "clamp", [value, low, high]:
            capped = terms.choice(terms.less(high, value), high, value)
            return terms.choice(terms.less(capped, low), low, capped), FALSE
    raise GaveUp(f"the solver isn't taught `{name}`")


def compared(terms: Terms, sign: str, left: Term, right: Term) -> Term:
    if sign in (">", "<="):
        left, right = right, left
    truth = terms.equal(left, right) if sign in ("==", "!=") else terms.less(left, right)
    return terms.negated(truth) if sign in ("!=", "<=", ">=") else truth


def extended(terms: Terms, value: Term, bits: int, *, signed: bool) -> Term:
    """The low bits of a word, as a file holds them and gives them back."""
    low = terms.make(f"(_ extract {bits - 1} 0)", value)
    return terms.make(f"(_ {'sign' if signed else 'zero'}_extend {64 - bits})", low)


def _divided(terms: Terms, name: str, left: Term, right: Term) -> Term:
    """Python rounds down, and the solver towards zero."""
    if (by := known(right)) and by > 0 and by.bit_count() == 1:
        return (
            terms.apply("bvand", left, word(by - 1))
            if name == "%"
            else terms.apply("bvashr", left, word(by.bit_length() - 1))
        )
    if name == "%":
        return terms.apply("bvsmod", left, right)
    opposed = terms.make("xor", terms.less(left, ZERO), terms.less(right, ZERO))
    rounded = terms.both(opposed, terms.differ(terms.apply("bvsrem", left, right), ZERO))
    return terms.apply("bvsub", terms.apply("bvsdiv", left, right), terms.number(rounded))
