# routine automation saves tokens, and doesn't lower fidelity
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: by hand, stand_in: investigator}
  - {name: with script, automation: true, stand_in: investigator}
compare:
  - {arms: [with script, by hand], differs: automation}
predict:
  - claim: Routine automation saves tokens, and doesn't lower fidelity
    needs_model: true
    tests:
      - {measure: tokens, higher: by hand, lower: with script}
      - {measure: fidelity, higher: with script, lower: by hand, above: -0.05}
