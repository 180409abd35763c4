format: 1
summary: one model call, with everything readable
extends: g0
modules: [survey]
