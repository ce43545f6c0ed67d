"""Every test runs with no credentials, no telemetry and the project's own dbt."""

import gc
import os
import sys
from pathlib import Path

for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "CLAUDE", "DBT_", "GOOGLE_", "SLACK_", "JIRA_", "NOTION_", "GITHUB_TOKEN")):
        del os.environ[name]
os.environ |= {"DO_NOT_TRACK": "1", "NO_GCE_CHECK": "true"}
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# As in the command: sweeping the libraries' long-lived objects is much of a short test's time.
gc.set_threshold(50_000, 20, 100)

from tests.projects import demo, demo_copy  # noqa: E402, F401
