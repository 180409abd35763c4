# with and without ./check
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: with check, stand_in: investigator}
  - {name: without check, check: false, stand_in: investigator}
compare:
  - {arms: [with check, without check], differs: check}
