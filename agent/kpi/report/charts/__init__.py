"""Charts: what one holds, how it is made from rows, and how it is drawn."""
