format: 1
summary: g7 with no goal write-back
extends: g7
without: [write_back]
