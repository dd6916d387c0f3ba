"""Raw data to feature tables, blind to labels."""
