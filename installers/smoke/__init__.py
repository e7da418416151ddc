"""Tests of the built programs. `pytest installers/smoke` runs them; `--app FOLDER` names another copy."""
