"""Statistics and the report. Reads an output folder's Parquet files and imports no learner."""
