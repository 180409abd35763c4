"""How much of each kind a circuit has, by level."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Size:
    gauges: int
    stored: int
    """Counters that are in the file, and on no screen."""
    plain: int
    """Sealed counters that drive no other."""
    couplings: int
    readouts: int
    editions: bool = False
    tangled: int = 0
    """Sealed counters that drive each other. Most are wheels, and with them come dice and a timer."""
    buried: int = 0
    """How many of those move no gauge, and show only in the others."""


SIZES = {
    3: Size(gauges=4, stored=4, plain=0, couplings=6, readouts=7),
    4: Size(gauges=5, stored=1, plain=4, couplings=4, readouts=10, editions=True),
    5: Size(gauges=3, stored=1, plain=1, couplings=18, readouts=11, editions=True, tangled=9, buried=5),
}
EXAMPLE_SIZES = {
    3: Size(gauges=4, stored=2, plain=0, couplings=2, readouts=4),
    4: Size(gauges=5, stored=1, plain=2, couplings=2, readouts=5, editions=True),
    5: Size(gauges=3, stored=1, plain=1, couplings=4, readouts=6, editions=True, tangled=3, buried=1),
}
"""Of the circuit in the manual, which has only to show what such rules look like."""
