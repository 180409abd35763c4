format: 1
summary: g7 with no rollback or compensation
extends: g7
without: [rollback, compensation]
