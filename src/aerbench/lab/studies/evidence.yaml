# whether true, false and weak evidence get different responses
tasks: {suite: worlds, level: 1, count: 40, family: revision}
trials: 2
model: scripted/careful
arms: [{agent: g3}, {agent: g6}, {agent: g7}]
sweep: {evidence: [strong, "false", weak]}
compare:
  - {arms: [g7, g3], differs: agent}
tokens_a_trial: 3900000
small:
  tasks: {level: 0, count: 8}
  trials: 1
  tokens_a_trial: 1300000
