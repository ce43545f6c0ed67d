"""Explain why a metric in a dbt project moved."""
