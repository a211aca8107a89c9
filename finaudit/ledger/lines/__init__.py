"""A run's lines, kept as Parquet files and questioned through DuckDB."""
