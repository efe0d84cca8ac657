"""Remedies that a program for pycaffe can follow, in place of those that name a keyword of netc.load."""

from typing import Any

from .._errors import Error

_REMEDIES = {
    "input_shapes": "check the prototxt and the inputs' sizes{shapes}, which net.blobs[name].reshape sets",
    "outputs": "give forward an end before it",
    "layer_aliases": "make it a Python layer, or give forward an end before it",
}


def reword(error: Error, options: dict[str, Any]) -> None:
    """`options` are those of the call that failed."""
    if error.option in _REMEDIES:
        shapes = f" in {options['input_shapes']}" if options.get("input_shapes") else ""
        error.remedy, error.option = _REMEDIES[error.option].format(shapes=shapes), None
        error.args = (f"{error._without_remedy}; {error.remedy}",)
