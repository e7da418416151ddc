"""One module for each library that tokenizes. Families share them."""
