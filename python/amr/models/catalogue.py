"""Where models are, without importing torch."""

from pathlib import Path

from ..errors import AmrError

WEIGHTS = Path(__file__).parent / "weights"


def find_model(name: str | Path) -> Path:
    """The file of a shipped model's name, or of a path."""
    shipped = {path.stem: path for path in sorted(WEIGHTS.glob("*.safetensors"))}
    path = shipped.get(str(name), Path(name).expanduser())
    if not path.is_file():
        raise AmrError(f"no model {str(name)!r}: give a model file's path or one of {', '.join(shipped)}")
    return path
