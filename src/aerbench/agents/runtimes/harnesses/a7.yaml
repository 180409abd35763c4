format: 1
summary: g7 with no verifier
extends: g7
without: [verifier]
