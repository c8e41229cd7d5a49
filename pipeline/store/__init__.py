"""Files and tables, on a disk or on S3."""
