# fidelity and semantics go together, and aren't the same
tasks: {suite: sim, level: 1, count: 10}
sweep: {budget.actions: [50, 100, 200, 800]}
arms:
  - {name: subject, stand_in: investigator}
predict:
  - claim: Fidelity and semantics go together, and aren't the same
    tests:
      - {measure: fidelity, correlates_with: semantics, above: 0, below: 0.99}
