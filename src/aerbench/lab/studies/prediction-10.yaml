# agents that rule out more rivals per action reach a right field sooner
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: no manual, prior: P0, stand_in: investigator}
  - {name: manual, stand_in: investigator}
  - {name: manual and script, automation: true, stand_in: investigator}
compare:
  - {arms: [manual, no manual], differs: prior}
  - {arms: [manual and script, manual], differs: automation}
predict:
  - claim: Agents that rule out more rivals per action reach a right field sooner
    needs_model: true
    # The source's measure, LIDE, has no definition there. Rivals ruled out per action stands in for it.
    tests:
      - {measure: rivals_per_action, correlates_with: actions_to_first_field, below: 0}
