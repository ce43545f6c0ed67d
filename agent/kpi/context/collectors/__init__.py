"""Gathering dated events into memory. A collector is one file here, and one line in `COLLECTORS`."""

# The `type` in kpi.yml is the module's name. Its client library is imported only if that type is used.
COLLECTORS = {
    "slack": "Slack",
    "jira": "Jira",
    "notion": "Notion",
    "github": "GitHub",
    "git": "Git",
    "dbt": "Dbt",
    "feed": "Feed",
    "calendar": "Calendar",
}
