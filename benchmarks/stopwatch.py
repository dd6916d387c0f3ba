"""`stopwatch.py SECONDS COMMAND...`: run a command for at most that long, and measure it.

The last line of stderr gives its exit status, seconds and peak kilobytes. A child's peak memory
starts at its parent's, so the parent has to be a process as small as this one.
"""

import os
import signal
import sys
import time

cap, *command = sys.argv[1:]
start = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGTERM))
signal.setitimer(signal.ITIMER_REAL, float(cap))
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - start
print(f"\n{os.waitstatus_to_exitcode(status)} {seconds} {usage.ru_maxrss}", file=sys.stderr)
