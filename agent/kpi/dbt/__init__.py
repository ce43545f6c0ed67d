"""What differs between versions of dbt: its program, the settings that it reads, and its semantic manifest."""
