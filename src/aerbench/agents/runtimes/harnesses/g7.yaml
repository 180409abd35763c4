format: 1
summary: g6 with memories, an attractor, routers, and typed, verified operations
extends: g6
modules: [working_memory, trajectory, consolidated, failures, provenance, attractor, expansion_router, plasticity,
  operations, verifier, commit, rollback, compensation]
