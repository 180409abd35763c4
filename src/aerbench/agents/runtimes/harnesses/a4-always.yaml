format: 1
summary: g7 with no expansion router, always expanding
extends: g7
without: [expansion_router]
settings:
  expansion: {when: always}
