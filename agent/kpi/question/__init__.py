"""Reading a question in English or Japanese into a Request, with no model. `reader.py` shows the whole flow."""
