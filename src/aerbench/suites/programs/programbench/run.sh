#!/bin/bash
cd "$(dirname "$0")/.."
python3 -c 'import pytest' 2>/dev/null || pip install --quiet pytest
# The root folder decides the tests' names.
python3 -m pytest eval/tests --rootdir=. -c /dev/null -p no:cacheprovider -q --tb=line --junitxml=eval/results.xml || true
