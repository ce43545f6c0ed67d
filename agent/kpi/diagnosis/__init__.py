"""The built-in investigator."""
