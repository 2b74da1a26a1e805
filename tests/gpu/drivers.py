"""Which libcuda.so.1 a test's programs get."""

import os

from launching import BUILD

PROGRAMS = BUILD / "tests/gpu/programs"
STAND_IN = {"LD_LIBRARY_PATH": str(BUILD / "tests/gpu/driver")}
IS_REAL = os.environ.get("GPU_DRIVER") == "real"
DRIVER = {} if IS_REAL else STAND_IN
