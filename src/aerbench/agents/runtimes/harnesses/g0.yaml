format: 1
summary: one model call, with the task text alone
acting: plan
modules: [workspace]
