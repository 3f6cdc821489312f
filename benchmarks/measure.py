"""Run a command with its output on stderr, and print its seconds and peak megabytes as JSON.

Linux counts a parent's peak memory into its child's, so commands are started from this small process.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
    print(json.dumps([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024]))
    sys.exit(status)
