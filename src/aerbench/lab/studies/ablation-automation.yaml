# with and without a script for routine probing
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: by hand, stand_in: investigator}
  - {name: with script, automation: true, stand_in: investigator}
compare:
  - {arms: [with script, by hand], differs: automation}
