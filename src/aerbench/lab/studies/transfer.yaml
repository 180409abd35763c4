# a second task, with and without skills from the first
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: nothing, transfer: nothing, stand_in: investigator}
  - {name: skills, transfer: skills, stand_in: investigator}
compare:
  - {arms: [skills, nothing], differs: transfer}
predict:
  - claim: Skills save actions
    needs_model: true
    tests:
      - {measure: second_actions, higher: nothing, lower: skills}
  - claim: Skills save tokens
    needs_model: true
    tests:
      - {measure: second_tokens, higher: nothing, lower: skills}
