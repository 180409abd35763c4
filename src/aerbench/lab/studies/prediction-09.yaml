# scoring calibration lowers overclaiming
tasks: {suite: sim, level: 1, count: 10}
arms:
  - {name: scored, stand_in: investigator}
  - {name: unscored, calibration: false, stand_in: investigator}
compare:
  - {arms: [scored, unscored], differs: calibration}
predict:
  - claim: Scoring calibration lowers overclaiming
    needs_model: true
    tests:
      - {measure: overclaim_rate, higher: unscored, lower: scored}
