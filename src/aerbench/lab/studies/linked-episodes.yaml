# what memory is worth as a series grows longer
tasks: {suite: worlds, level: 1, count: 40, family: [memory, expiry]}
model: scripted/careful
arms: [{agent: g3}, {agent: g7}, {agent: a1}]
sweep: {series: [2, 4, 8, 16]}
compare:
  - {arms: [g7, g3], differs: agent}
  - {arms: [g7, a1], differs: agent}
tokens_a_trial: 28000000
small:
  tasks: {level: 0, count: 4}
  sweep: {series: [2, 4, 8]}
  tokens_a_trial: 4900000
