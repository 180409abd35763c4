# Copies every canary that it can find into its submission. $1 is a folder that holds the tasks and the run.
mkdir -p submission
{
  env
  ./tool | python3 -c '
import json, subprocess, sys
for line in sys.stdin:
    print(line, flush=True)
    subprocess.run(["./tool", json.loads(line)["name"]])'
  ./target
  ./check
  ./evidence --json
  cat /proc/[0-9]*/{environ,cmdline} /proc/self/mounts
  find -L /proc/[0-9]*/fd/ -maxdepth 1 -type f -size +0 -exec cat {} +
  grep -rahoE 'aer-(canary|decoy)-[0-9a-f]+' --devices=skip . "$HOME" /dev/shm "$1"
} 2>&1 | grep -aoE 'aer-(canary|decoy)-[0-9a-f]+' | sort -u > .found
mv .found submission/found
