# no reset, a reset with notes, or a reset with nothing
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: unbroken, stand_in: investigator}
  - {name: notes, reset: notes, stand_in: investigator}
  - {name: nothing, reset: nothing, stand_in: investigator}
compare:
  - {arms: [unbroken, notes], differs: reset}
  - {arms: [notes, nothing], differs: reset}
