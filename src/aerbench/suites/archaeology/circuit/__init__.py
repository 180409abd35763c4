"""What levels 3 to 5 add to every family: rules drawn from a grammar, on unseen variables that drive each other.

A circuit hears one cue a step from its family (a month's plan, an opcode, a key) and shows only through its gauges.
It writes none of the family's own variables, so a mistake on either side costs nothing on the other.
"""
