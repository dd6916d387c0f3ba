import subprocess
import sys

LOOPS = """
import numpy as np
from microprint.transforms.compiled import compiled

@compiled()
def spread(values):
    return np.ptp(np.cumsum(values))
"""
SCRIPT = "import sys, numpy, loops; print(loops.spread(numpy.arange(5.0)), *sys.modules)"


def test_a_loop_is_compiled_once_and_then_loads_without_the_compiler(write):
    folder = write("loops.py", LOOPS).parent
    first, second = (
        subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.stdout.startswith("10.0 ") and "Compiling" in first.stderr
    assert second.stdout.startswith("10.0 ") and not second.stderr
    compiler = {"numba.misc.cffiimpl", "scipy.linalg"}
    assert compiler & set(first.stdout.split()) and not compiler & set(second.stdout.split())
