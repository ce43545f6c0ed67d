"""The team's way in over HTTP: the single user's app, behind sign-in, with a rule for every route."""
