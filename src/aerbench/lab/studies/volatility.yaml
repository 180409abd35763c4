# the evidence that it takes to move G7's goal, as the world changes faster
tasks: {suite: worlds, level: 1, count: 40, family: [revision, long], horizon: 60}
trials: 2
model: scripted/careful
arms: [{agent: g3}, {agent: g7}, {agent: a5}]
sweep: {volatility: [0, 0.25, 0.5, 1]}
compare:
  - {arms: [g7, g3], differs: agent}
tokens_a_trial: 9600000
small:
  tasks: {count: 6}
  trials: 1
  tokens_a_trial: 10000000
