format: 1
summary: g7 with no expansion router, never expanding
extends: g7
without: [expansion_router, expansion]
