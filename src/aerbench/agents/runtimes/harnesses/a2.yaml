format: 1
summary: g7 with no failure memory
extends: g7
without: [failures]
