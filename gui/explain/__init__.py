"""The detail panel's section on why a word was split as it was."""
