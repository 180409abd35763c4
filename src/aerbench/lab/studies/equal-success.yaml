# what G3, G5 and G7 cost to reach the same success
tasks: {suite: worlds, level: 1, count: 60, family: [memory, expiry, distraction, revision, shared, long]}
model: scripted/careful
arms: [{agent: g3}, {agent: g5}, {agent: g7}]
sweep: {budget.tokens: [125000, 250000, 500000, 1000000, 2000000, 4000000, 16000000]}
compare:
  - {arms: [g7, g3], differs: agent}
tokens_a_trial: 15000000
small:
  tasks: {level: 0, count: 6}
  sweep: {budget.tokens: [50000, 200000, 800000, 6400000]}
  tokens_a_trial: 2900000
