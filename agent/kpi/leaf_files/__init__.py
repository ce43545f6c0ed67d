"""Read a CSV or Parquet file of actual and expected values, whose other columns are dimensions."""
