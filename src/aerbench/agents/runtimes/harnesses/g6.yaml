format: 1
summary: g5 with goals that news may rewrite
extends: g5
modules: [appraisal, write_back]
