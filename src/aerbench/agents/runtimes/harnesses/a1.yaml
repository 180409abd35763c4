format: 1
summary: g7 with no memory
extends: g7
without: [working_memory, trajectory, consolidated, failures, provenance, transcripts]
