"""The formats whose rows are pages: CSV, XLSX, JSON, Parquet and Arrow."""
