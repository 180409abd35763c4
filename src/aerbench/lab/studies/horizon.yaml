# G3 against G7 as a task grows from 10 steps to 500
tasks: {suite: worlds, level: 1, count: 20, family: long}
trials: 3
model: scripted/careful
arms: [{agent: g3}, {agent: g7}]
sweep: {horizon: [10, 50, 100, 500]}
compare:
  - {arms: [g7, g3], differs: agent}
tokens_a_trial: 45000000
small:
  tasks: {level: 0, count: 3}
  trials: 1
  tokens_a_trial: 39000000
