"""Byte-exact cleaning: configuration, defaults, inference and screens around the compiled pipelines."""
