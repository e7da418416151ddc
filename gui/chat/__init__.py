"""The Chat input of the Inspect tab."""
