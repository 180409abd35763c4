search_runs: 200
mutants: 6
tests:
  - echo flaky | mirror -r
  - echo clock | mirror -t
  - echo weak | mirror -q
  - mirror -n </dev/null --help
  - echo unread | mirror --version
  - echo hidden | mirror -z
  - echo xyzzy | mirror
  - echo text | mirror /etc/passwd
  - echo text | mirror absent.txt
  - for n in $(seq 101); do echo again | mirror; done
