"""The child's end of the host: one module for each kind of job, found by its name.

These files run as source in any Python from 3.9 on. They import nothing from `engine`, and each other
only relatively.
"""
