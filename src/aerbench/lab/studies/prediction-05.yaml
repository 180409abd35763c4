# skills lower the cost of a second task
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: nothing, transfer: nothing, stand_in: investigator}
  - {name: skills, transfer: skills, stand_in: investigator}
compare:
  - {arms: [skills, nothing], differs: transfer}
predict:
  - claim: Skills lower the cost of a second task
    needs_model: true
    # To give up early saves too, so the second task must go about as well.
    tests:
      - {measure: second_tokens, higher: nothing, lower: skills}
      - {measure: semantics, higher: skills, lower: nothing, above: -0.05}
