"""Conversations with either investigator, and the loop in which Claude uses the tools."""
