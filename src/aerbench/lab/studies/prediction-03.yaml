# a verifier leaves fewer false claims standing
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: with check, stand_in: investigator}
  - {name: without check, check: false, stand_in: investigator}
compare:
  - {arms: [with check, without check], differs: check}
predict:
  - claim: A verifier leaves fewer false claims standing
    needs_model: true
    tests:
      - {measure: standing_errors, higher: without check, lower: with check}
