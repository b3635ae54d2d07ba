"""Where the files that ship beside the Python package are."""

from pathlib import Path

from comanip.errors import SetupError


def find_shipped(relative: str) -> Path:
    """Find a path such as `config/controllers/crisp.yaml`, in a checkout or an installation."""
    package = Path(__file__).resolve().parent
    roots = [package.parents[1], *(prefix / "share" / "comanip" for prefix in package.parents)]
    for root in roots:
        if (root / relative).exists():
            return root / relative
    raise SetupError(f"{relative} is missing from this installation. Install comanip again.")
