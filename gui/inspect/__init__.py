"""The Inspect tab: an input, its tokens in a view and a table, and the details of one of them."""
