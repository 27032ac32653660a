"""Finding the records that are the same. The public names are in `samewise`."""
