"""For pytest and each Python that it starts: spend no time on work that proves nothing."""

import gc
import os

gc.set_threshold(50_000)  # the usual 700 costs a tenth of the time
# Numerical threads sleep between tasks. Spinning, they would take the cores from the other tests.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
