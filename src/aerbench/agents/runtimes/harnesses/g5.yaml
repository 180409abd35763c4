format: 1
summary: g4 with fixed goals and expansion
extends: g4
modules: [intention, expansion]
