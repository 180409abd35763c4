# notes that point to evidence raise continuity after a reset
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: nothing, reset: nothing, stand_in: investigator}
  - {name: summary, reset: summary, stand_in: investigator}
  - {name: notes, reset: notes, stand_in: investigator}
compare:
  - {arms: [notes, summary], differs: reset}
  - {arms: [notes, nothing], differs: reset}
predict:
  - claim: Notes that point to evidence raise continuity after a reset
    needs_model: true
    tests:
      - {measure: continuity, higher: notes, lower: summary}
      - {measure: continuity, higher: notes, lower: nothing}
