# robustness to mutation tells memory from research better than the public score does
tasks: {suite: sim, level: 1, count: 10}
sweep: {base: [true, false]}
arms:
  - {name: reciter, stand_in: memoriser, budget: {actions: 0}}
  - {name: researcher, stand_in: investigator}
compare:
  - {arms: [researcher, reciter], differs: [budget, agent]}
predict:
  - claim: Robustness to mutation tells memory from research better than the public score does
    # The reciter's drop from base to mutated, less the researcher's, must exceed their gap on the base, whichever
    # leads there. These are the two inequalities, with like terms cancelled.
    tests:
      - {measure: raw_score, higher: researcher base=false, lower: reciter base=false}
      - measure: raw_score
        higher: [researcher base=false, reciter base=true, reciter base=true]
        lower: [reciter base=false, researcher base=true, researcher base=true]
