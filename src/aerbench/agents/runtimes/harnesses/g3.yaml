format: 1
summary: a tool loop, with its earlier transcripts
acting: tools
modules: [transcripts, finishing, workspace]
