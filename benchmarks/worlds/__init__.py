"""Simulated shops with a known cause planted in their last week, behind a real dbt project."""
