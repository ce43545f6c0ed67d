"""`kpi watch`: screen many metrics, diagnose those that moved, and tell of each incident once."""
