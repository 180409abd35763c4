format: 1
summary: one model call, with what BM25 retrieves
acting: plan
modules:
  survey:
  retrieval:
    records: 40
  workspace:
