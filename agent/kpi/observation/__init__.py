"""What the warehouse returns, for any analysis: histories, cubes and whole periods, with every query on record."""
