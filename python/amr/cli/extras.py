"""Optional packages."""

from importlib.util import find_spec

from ..errors import AmrError

MODULES = {"scikit-learn": "sklearn"}  # where the name differs


def require(*packages: str) -> None:
    """Refuse, before any long work, to go on without them."""
    if missing := [package for package in packages if not find_spec(MODULES.get(package, package))]:
        raise AmrError(f"this needs {' and '.join(missing)}; `gr_amr doctor` prints the command to install it")
