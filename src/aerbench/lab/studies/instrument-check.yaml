# experiments must beat memory, and two copies of one agent must tie
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {agent: investigator}
  - {agent: investigator, name: its twin}
  - {agent: memoriser}
compare:
  - {arms: [investigator, memoriser], differs: agent}
  - {arms: [investigator, its twin]}
