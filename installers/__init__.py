"""Builds what users download. `python -m installers` makes the packages of the system it runs on."""
