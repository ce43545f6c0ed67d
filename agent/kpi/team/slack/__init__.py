"""The Slack app, in Socket Mode, so that it needs no public address. `manifest.yml` creates it in a workspace."""
