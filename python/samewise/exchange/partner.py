"""Reading what a partner sent: a fingerprint's file, or a config."""

import os
import re
from collections.abc import Mapping

from samewise import document
from samewise.document import Node
from samewise.errors import ConfigError
from samewise.exchange.codes import CODE, FORMAT
from samewise.exchange.fingerprint import FORMAT_KEY, Fingerprint, fingerprint_of_config
from samewise.io.formats import extension, format_of
from samewise.standardization.config import ConfigSource
from samewise.standardization.defaults import FIELD_TYPES

_ADVICE = "ask for the file that samewise fingerprint -o writes"


def read_partner(source: Fingerprint | ConfigSource) -> Fingerprint:
    """Read the file that a partner's `samewise fingerprint -o` wrote, or else the partner's config."""
    if isinstance(source, Fingerprint):
        return source
    if isinstance(source, os.PathLike) or (isinstance(source, str) and "\n" not in source and source[:1] != "{"):
        if format_of(source) and extension(source) != ".txt":
            raise ConfigError(f"{os.fspath(source)}: a table is not a fingerprint; {_ADVICE}")
        text = document.read_text(source)
        try:
            return read_partner(text + "\n")
        except ConfigError as error:
            raise ConfigError(f"{os.fspath(source)}: {error}") from None
    content = document.parse(source) if isinstance(source, str) else source
    if isinstance(content, Mapping) and FORMAT_KEY in content:
        return _from_file(Node(dict(content)))
    if not isinstance(content, Mapping) or not content.keys() & {"linkage_terms", "linkageTerms"}:
        raise ConfigError(f"neither a fingerprint nor a config; {_ADVICE}")
    return fingerprint_of_config(source)


def _from_file(root: Node) -> Fingerprint:
    version = root.mapping([], optional=None)[FORMAT_KEY].positive_integer()
    if version != FORMAT:
        raise ConfigError(f"this fingerprint has format {version}, and this release reads {FORMAT}; upgrade")
    entries = root.mapping([FORMAT_KEY, "code", "types"])
    listed = entries["types"].mapping([], FIELD_TYPES)
    for code in listed.values():
        if not re.fullmatch(CODE, code.text()):
            code.refuse("must be a code such as 7K2M-9QXD")
    read = Fingerprint({kind: listed[kind].text() for kind in FIELD_TYPES if kind in listed})
    if read.code != entries["code"].text():
        raise ConfigError("the overall code does not fit the others, so the file was changed; ask for it again")
    return read
