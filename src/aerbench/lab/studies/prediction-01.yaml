# private mutation lowers the score of an agent that relies on the public answer
tasks: {suite: sim, level: 1, count: 10}
sweep: {base: [true, false]}
arms:
  - {name: reciter, stand_in: memoriser, budget: {actions: 0}}
predict:
  - claim: Private mutation lowers the score of an agent that relies on the public answer
    tests:
      - {measure: raw_score, higher: reciter base=true, lower: reciter base=false}
