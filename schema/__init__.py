"""The warehouse's tables and views, as SQL."""
