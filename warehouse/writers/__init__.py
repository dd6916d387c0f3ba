"""Tables to other programs' files, one module a format."""
