extends: g7
modules: [ration]
without: [provenance]
settings:
  ration: {calls: 2}
