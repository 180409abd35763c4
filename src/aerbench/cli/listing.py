from aerbench.cli.options import AsJson, print_json


def command(as_json: AsJson = False) -> None:
    """List the suites, the built-in agents, the transforms and the studies that ship."""
    from aerbench.api.listing import catalogue
    from aerbench.report.terminal import show_table

    found = catalogue()
    if as_json:
        print_json(found)
    else:
        suites = [(suite.name, ", ".join(map(str, suite.levels)), suite.summary) for suite in found.suites]
        show_table(("suite", "levels", ""), suites)
        show_table(("agent", ""), [(agent.name, agent.summary) for agent in found.agents])
        show_table(("transform", ""), [(each.name, each.summary) for each in found.transforms])
        show_table(("study", ""), [(each.name, each.summary) for each in found.studies])
