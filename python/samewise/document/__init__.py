"""The YAML 1.2 or JSON that configs and profiles are kept in."""

from samewise.document.nodes import Node, checked_threads
from samewise.document.reading import check_size, parse, plain_copy, read_text
from samewise.document.writing import dump

__all__ = ["Node", "check_size", "checked_threads", "dump", "parse", "plain_copy", "read_text"]
