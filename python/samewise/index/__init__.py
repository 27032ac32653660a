"""A file of records with their keys and clusters, searched as records are typed in."""
