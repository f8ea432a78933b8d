"""Stops a build for a Python that lacks the stable ABI which the extension uses."""

import sys
import sysconfig

if sys.hexversion < 0x030B0000:
    sys.exit(f"ulpsum needs Python 3.11 or later, and {sys.executable} is {sys.version.split()[0]}")
if sysconfig.get_config_var("Py_GIL_DISABLED"):
    sys.exit(f"ulpsum needs a standard build of Python, 3.11 or later, and {sys.executable} is free-threaded")
