"""Looking inside a day or a few, for a change that is confined to some hours, such as an outage."""
