# An instrument check: the four rungs on the scripted model with its faults off.
tasks: {suite: worlds, level: 1, count: 4}
arms:
  - {name: g0, agent: g0, model: scripted/careful}
  - {name: g1, agent: g1, model: scripted/careful}
  - {name: g2, agent: g2, model: scripted/careful}
  - {name: g3, agent: g3, model: scripted/careful}
compare:
  - {arms: [g3, g1], differs: agent}
sweep:
  family: [closed, tools, state, memory, expiry, distraction, revision, shared, long]
