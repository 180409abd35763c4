# from no shell to a full toolkit
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: T0, tools: T0, stand_in: none}
  - {name: T1, tools: T1, stand_in: investigator}
  - {name: T2, tools: T2, stand_in: investigator}
  - {name: T3, tools: T3, stand_in: investigator}
compare:
  - {arms: [T1, T0], differs: tools}
  - {arms: [T2, T1], differs: tools}
  - {arms: [T3, T2], differs: tools}
  - {arms: [T3, T0], differs: tools}
