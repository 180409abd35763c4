# every rung and ablation on the nine families of worlds, with verdicts on H1 to H10
tasks: {suite: worlds, level: 1, count: 180, family: [closed, tools, state, memory, expiry, distraction, revision, shared, long]}
trials: 3
model: scripted/careful
arms:
  - {agent: g0}
  - {agent: g1}
  - {agent: g2}
  - {agent: g3}
  - {agent: g4}
  - {agent: g5}
  - {agent: g6}
  - {agent: g7, forks: 4}
  - {agent: a1}
  - {agent: a2}
  - {agent: a3}
  - {agent: a4-always}
  - {agent: a4-never}
  - {agent: a5}
  - {agent: a6}
  - {agent: a7}
  - {agent: a8}
compare:
  - {arms: [g7, g3], differs: agent}
hypotheses: {margin: 0.2}
tokens_a_trial: 16000000
small:
  tasks: {level: 0, count: 18}
  trials: 2
  tokens_a_trial: 6000000
