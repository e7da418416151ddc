"""The Ids input: pasted ids, their text and their drift."""
