"""Scoring an engine on a team's own incidents and questions."""
