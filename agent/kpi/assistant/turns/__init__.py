"""One question being answered, by either engine: from `reply.py` to the stored answer."""
