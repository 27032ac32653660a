"""Derives the tables in rust/matching/data/ from the sources that NOTICE credits."""
