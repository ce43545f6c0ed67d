"""One server for a whole team: sign-in, roles, limited areas, Slack, schedules, and knowledge that goes to review.

It wraps the single user's web app and tools. Each request gets a `Project` that knows who is asking, and the lower
layers enforce that: see `kpi.person`.
"""
