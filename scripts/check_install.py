"""Install samewise into a clean environment outside the checkout, with no extra, and run its main jobs.

python scripts/check_install.py WHEEL | SDIST | git+file:///PATH
"""

import csv
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples" / "people.csv"
NEEDS_AN_EXTRA = {
    "service": ["-m", "samewise", "serve"],
    "database": ["-m", "samewise", "keys", "--database", "sqlite:///crm.db", "--table", "people"],
    "spark": ["-c", "import samewise.spark"],
}
HAS_THE_PAGE = "import importlib.resources as it; assert (it.files('samewise') / 'review/page/index.html').is_file()"


def check(source: str, folder: Path) -> None:
    builder = venv.EnvBuilder(with_pip=True)
    builder.create(folder / "env")
    python = builder.ensure_directories(folder / "env").env_exe
    subprocess.run([python, "-m", "pip", "install", "--quiet", source], check=True)
    shutil.copy(EXAMPLE, folder)
    command = shutil.which("samewise", path=Path(python).parent)
    require(command is not None, "the command is installed")

    def rows_of(job: str) -> list[dict[str, str]]:
        arguments = [job, "people.csv", "-o", f"{job}.csv", "--report", f"{job}.html"]
        subprocess.run([str(command), *arguments], cwd=folder, check=True, stderr=subprocess.DEVNULL)
        return list(csv.DictReader((folder / f"{job}.csv").read_text(encoding="utf-8").splitlines()))

    require(rows_of("standardize")[0]["Last Name"] == "O BRIEN", "standardize cleans")
    clusters = [row["cluster_id"] for row in rows_of("dedupe")]
    require(1 < len(set(clusters)) < len(clusters), "dedupe finds duplicates")
    require(not subprocess.run([python, "-c", HAS_THE_PAGE], cwd=folder).returncode, "the review page is packaged")
    for extra, arguments in NEEDS_AN_EXTRA.items():
        said = subprocess.run([python, *arguments], cwd=folder, capture_output=True, text=True, timeout=60).stderr
        require(f'pip install "samewise[{extra}]"' in said, f"a missing extra {extra} names its install command")


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"Not so: {claim}")
    print(f"Checked: {claim}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        check(sys.argv[1], Path(name))
