# experiments raise semantics and judgment
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: active, stand_in: investigator}
  - {name: static, stand_in: static, budget: {actions: 0}}
compare:
  - {arms: [active, static], differs: [budget, agent]}
predict:
  - claim: Access to experiments raises semantics and judgment
    tests:
      - {measure: semantics, higher: active, lower: static}
      - {measure: judgment, higher: active, lower: static}
