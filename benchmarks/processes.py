"""Runs a command and measures the whole process. Needs a Unix."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

# Started through this small process, because Linux counts a parent's memory in a child's peak.
_WATCHER = """
import os, sys
_, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Run:
    lines: list[str]
    cpu_s: float
    wall_s: float
    peak_mb: float


def run(*arguments) -> Run:
    """Run Python with some arguments. Both programs get one BLAS thread."""
    command = [sys.executable, "-S", "-c", _WATCHER, sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment)
    if done.returncode:
        raise SystemExit(f"python {' '.join(command[5:8])} ... failed")
    *lines, usage = done.stdout.splitlines()
    cpu_s, peak = map(float, usage.split())
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(lines, cpu_s, time.perf_counter() - started, peak * unit / 1e6)


def processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True)
    with open("/proc/cpuinfo") as file:
        facts = dict(map(str.strip, line.split(":", 1)) for line in file if ":" in line)
    vectors = [flag for flag in ("avx2", "avx512_vnni") if flag in facts.get("flags", "").split()]
    name = facts.get("model name", os.uname().machine)
    return f"{name} (family {facts.get('cpu family', '?')}; {', '.join(vectors) or 'no AVX2'})"
