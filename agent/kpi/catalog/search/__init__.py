"""Ranks a project's nodes and columns for a question, by their words and by their place in the graph."""
