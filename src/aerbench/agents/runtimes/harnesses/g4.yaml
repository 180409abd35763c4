format: 1
summary: g3 with a typed working field
extends: g3
modules: [field]
