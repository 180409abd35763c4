format: 1
summary: one model call, with what BM25 retrieves
extends: g1
modules: [retrieval]
