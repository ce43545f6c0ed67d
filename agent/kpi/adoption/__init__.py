"""Bringing kpi into a project: the demo, first drafts, and the check that keeps it all true."""
