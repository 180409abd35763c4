set -e
./tally -n 1 tests/poem.txt | grep -q the
./tally -c -b tests/poem.txt | grep -q '#'
./tally -s -m 4 < tests/poem.txt | grep -q words
./tally -j -a tests/poem.txt | grep -q '"rain"'
