"""Answers by Claude: its client, its loop over the tools, and the review of what it writes."""
