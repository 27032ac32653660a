"""The examples in docstrings, the README and `docs/` work.

A page's fenced blocks run in order, in a folder that holds a copy of `examples/`:

    python    runs, sharing its names with the page's other blocks
    pycon     the same, and must print what it shows
    sh        runs if one of its commands is `samewise`, which leaves out building and benchmarks
    console   its `$ ` lines run, and must print the other lines
    yaml      is saved, if its first line is a comment that names a file
"""

import doctest
import importlib
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import samewise as sw
from samewise.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def run_shell(script):
    if not shutil.which("sh"):
        pytest.skip("needs a POSIX shell")
    command = f'samewise() {{ {shlex.quote(sys.executable)} -m samewise "$@"; }}\n{script}'
    done = subprocess.run(
        ["sh", "-ec", command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "PYTHONUTF8": "1"},
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}"
    return done.stdout


def run_block(language, code, names):
    if language == "python":
        exec(code, names)
    elif language == "pycon":
        examples = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
        assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples, clear_globs=False).failed == 0
        names.update(examples.globs)
    elif language in ("sh", "bash", "shell") and re.search(r"(^|\| )samewise ", code, re.MULTILINE):
        run_shell(code)
    elif language == "console":
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
            assert run_shell(command).rstrip() == shown.rstrip()
    elif language == "yaml" and (named := re.match(r"# (\w+\.yaml)\n", code)):
        Path(named[1]).write_text(code, encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name)
def test_the_examples_of_a_page_work(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(text_of(page)):
        run_block(language, code, names)


def test_the_examples_in_docstrings_work():
    modules = [it.name for it in pkgutil.walk_packages(sw.__path__, "samewise.") if not it.name.endswith("__main__")]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["samewise", *modules]]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def anchors(page):
    headings = re.findall("^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text_of(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_page_command_option_and_public_name_is_documented():
    manual = "".join(map(text_of, PAGES))
    options = [name for command in main.commands.values() for it in command.params for name in it.opts if "-" in name]
    expected = [
        *(f"docs/{page.name}" for page in PAGES[1:]),
        *(f"samewise {name}" for name in main.commands),
        *(f"`{name}" for name in [*options, *sw.__all__] if name != "__version__"),
    ]
    assert [mention for mention in expected if mention not in manual] == []


def test_the_table_of_types_is_true():
    rows = re.findall(r"^\| `(\w+)` \| ([^|`]+) \| `(.*)` \| `(.*)` \|$", text_of("docs/config.md"), re.MULTILINE)
    assert len(rows) == 14
    for kind, headers, example, result in rows:
        assert [column["type"] for column in sw.infer_metadata(headers.split(", "))] == [kind] * (
            headers.count(",") + 1
        )
        assert sw.Pipeline.default(kind)(example) == result
