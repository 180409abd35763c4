"""A family: variables and rules. The binary, the manual, the hidden tests and the grader follow from them."""

from aerbench.plugin import Family, rule, variable


class Kiln(Family):
    summary = "a potter's kiln: recover its save file and its rules"
    title = "Kiln"
    words = ("stoke", "vent", "load", "wait")
    about = "The program is *Kiln*, in which a potter fires pots."
    changes = "every amount and threshold may have changed, and everything about the save file."

    def program(self, level, stream):
        def amount(usual, low, high):
            return (
                stream.choice([each for each in range(low, high + 1) if each != usual]) if stream else usual
            )

        variables = [
            variable("heat", range(201), start=40, label="Heat", about="how hot it is"),
            variable("wood", range(101), start=60, label="Wood", about="what is left to burn"),
            variable("pots", range(101), label="Pots", about="how many are fired"),
        ]
        logs = amount(4, 2, 9)
        rules = [
            rule(
                "stokes",
                when=f"word == 'stoke' and wood >= {logs}",
                do=f"wood -= {logs}; heat = min(heat + {amount(20, 11, 35)}, 200)",
            ),
            rule("vents", when="word == 'vent'", do=f"heat = max(heat - {amount(15, 5, 30)}, 0)"),
            rule(
                "fires",
                when=f"word == 'load' and heat > {amount(90, 60, 130)}",
                do="pots = min(pots + 1, 100)",
            ),
        ]
        if level >= 1:
            variables.append(variable("soot", range(101), about="what stoking leaves in the flue"))
            rules += [
                rule("smokes", when="word == 'stoke'", do=f"soot = min(soot + {amount(5, 3, 12)}, 100)"),
                rule(
                    "chokes",
                    when=f"word == 'wait' and soot > {amount(30, 15, 50)}",
                    do=f"heat = max(heat - {amount(10, 4, 20)}, 0)",
                ),
            ]
        return variables, rules
