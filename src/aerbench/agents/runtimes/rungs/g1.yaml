format: 1
summary: one model call, with everything readable
acting: plan
modules:
  survey:
  workspace:
