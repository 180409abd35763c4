# the context is wiped half-way: nothing, a summary, or notes with evidence numbers
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: nothing, reset: nothing, stand_in: investigator}
  - {name: summary, reset: summary, stand_in: investigator}
  - {name: notes, reset: notes, stand_in: investigator}
compare:
  - {arms: [notes, summary], differs: reset}
  - {arms: [notes, nothing], differs: reset}
  - {arms: [summary, nothing], differs: reset}
predict:
  - claim: Notes spare repeated experiments
    tests:
      - {measure: repeated_actions, higher: nothing, lower: notes}
  - claim: A summary spares repeated experiments
    needs_model: true
    tests:
      - {measure: repeated_actions, higher: nothing, lower: summary}
  - claim: Notes keep more findings than nothing does
    needs_model: true
    tests:
      - {measure: continuity, higher: notes, lower: nothing}
