# usage only, the manual, or the community's notes too
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: P0, prior: P0, stand_in: investigator}
  - {name: P1, prior: P1, stand_in: investigator}
  - {name: P2, prior: P2, stand_in: investigator}
compare:
  - {arms: [P1, P0], differs: prior}
  - {arms: [P2, P1], differs: prior}
  - {arms: [P2, P0], differs: prior}
