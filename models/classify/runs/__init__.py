"""One module for each classifying command, and the tables that they write and read back."""
