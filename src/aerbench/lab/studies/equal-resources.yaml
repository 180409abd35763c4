# G3 against G7 under the same limits on tokens
tasks: {suite: worlds, level: 1, count: 60, family: [memory, expiry, distraction, revision, shared, long]}
trials: 3
model: scripted/careful
arms: [{agent: g3}, {agent: g7}]
sweep: {budget.tokens: [500000, 2000000, 8000000]}
compare:
  - {arms: [g7, g3], differs: agent}
tokens_a_trial: 4800000
small:
  tasks: {level: 0, count: 12}
  trials: 1
  sweep: {budget.tokens: [100000, 400000, 1600000]}
  tokens_a_trial: 1300000
