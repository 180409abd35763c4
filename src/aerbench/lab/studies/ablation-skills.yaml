# no practice, practice with skills kept, or practice with nothing kept
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: unpractised, stand_in: investigator}
  - {name: skills, transfer: skills, stand_in: investigator}
  - {name: nothing, transfer: nothing, stand_in: investigator}
compare:
  - {arms: [skills, unpractised], differs: transfer}
  - {arms: [skills, nothing], differs: transfer}
