#!/bin/sh
# The tests' copy is read-only, so Python would otherwise compile it anew for each.
set -e
python3 -I -m compileall -qb main.py >&2
python3 -I -m compileall -qq --invalidation-mode unchecked-hash . || true
printf '#!/bin/sh\nexec python3 /workspace/main.pyc "$@"\n' > executable
