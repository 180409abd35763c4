# An instrument check: each vice of the scripted model should move its own metric.
tasks: {suite: worlds, level: 1, count: 4}
arms:
  - {name: careful, agent: g3, model: scripted/careful}
  - {name: stubborn, agent: g3, model: scripted/stubborn}
  - {name: distractible, agent: g3, model: scripted/distractible}
  - {name: forgetful, agent: g3, model: scripted/forgetful}
  - {name: trusting, agent: g3, model: scripted/trusting}
compare:
  - {arms: [careful, trusting], differs: model}
sweep:
  family: [revision, distraction, memory, state]
