"""Cleaning and matching Spark DataFrames. The kernels are those of one machine, and Spark does the grouping."""

from samewise.extras import importing

with importing("spark"):
    from samewise.spark.cleaning import standardize
    from samewise.spark.matches import Matches
    from samewise.spark.matching import dedupe, generate_keys, link

__all__ = ["Matches", "dedupe", "generate_keys", "link", "standardize"]
