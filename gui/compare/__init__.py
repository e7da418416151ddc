"""The Compare tab, and the notice that leads to it."""
