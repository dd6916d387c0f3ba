"""Finding transcripts in probe tracks."""
