"""The packaged `tokenizer-inspector`."""

import os
import sys

from gui.app import main

# A browser or file manager that the window starts must not load this package's libraries. The app itself
# needs neither variable now: the loader has read the one, and Qt finds its plugins by a built-in qt.conf.
if sys.platform == "linux":
    del os.environ["QT_PLUGIN_PATH"], os.environ["LD_LIBRARY_PATH"]
    if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = original

sys.exit(main())
