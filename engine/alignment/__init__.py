"""Spans: tying tokens to the text, through rewrites and across the blocks of a long text."""
