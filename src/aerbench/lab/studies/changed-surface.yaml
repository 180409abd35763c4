# G3 against G7 under each change of names, wording, order, tools and distractors
tasks: {suite: worlds, level: 1, count: 60, family: [memory, expiry, distraction, revision, shared, long]}
model: scripted/careful
arms: [{agent: g3}, {agent: g7}]
sweep: {transforms: [none, names, wording, tool-names, order, implementation, distractors]}
compare:
  - {arms: [g7, g3], differs: agent}
tokens_a_trial: 17000000
small:
  tasks: {level: 0, count: 6}
  tokens_a_trial: 5300000
