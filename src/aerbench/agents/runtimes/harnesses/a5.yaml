format: 1
summary: g7 with no attractor
extends: g7
without: [attractor]
