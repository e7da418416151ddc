"""The Batch pane of the Inspect tab."""
