format: 1
summary: g7 with untyped operations
extends: g7
without: [operations]
