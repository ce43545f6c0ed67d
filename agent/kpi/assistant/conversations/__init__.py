"""Conversations: their events, their store, and running an answer again."""
