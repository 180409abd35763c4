"""Bounds on a blueprint's text and on a machine. Those on running code are in the two runtimes."""

FIELDS = 2_000
RULES = 5_000
DEFINITIONS = 2_000
PARAMETERS = 32
NAME_LENGTH = 64

ENTRY_CHARACTERS = 20_000
"""For one `when`, `do`, `decode` or `encode`."""
FUNCTIONS_CHARACTERS = 200_000
TOTAL_CHARACTERS = 300_000

# These keep our own recursion, and the Python that we generate, inside what CPython accepts.
SYNTAX_DEPTH = 300
"""As Python's parser nests it: each `elif`, and each term of a sum, is one level."""
NESTING = 50
NESTING_THROUGH_CALLS = 150
TREE_DEPTH = 80
LOOP_DEPTH = 12
CALL_DEPTH = 24

SIGNATURES = 4
"""How many different lists of argument types one function may be called with."""

FILE_SPAN = 2**18
"""Every stored field ends within this many bytes."""
FIELD_COUNT = 2**16
TOTAL_COUNT = 2**18

MACHINE_STEPS = 10_000_000
ENTRY_STEPS = 100_000
"""What a forgiving machine gives to one rule or codec, each time that it runs."""
ENDLESS_ENTRIES = 20
SHORT_ENTRY_STEPS = 1_000
"""What it gives once that many have run out, so that a crowd of endless rules can't starve the plain ones."""
