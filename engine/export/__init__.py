"""Exports. Each is a stream of byte chunks, so that one function serves a file, a pipe and a test."""
