"""Tables in files: text with separators, workbooks and Parquet."""
