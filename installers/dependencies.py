"""Which installed distributions belong in the package."""

from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installers.product import PROJECT

UNUSED = {
    # indic-nlp-library-itt requires these for its documentation and for parts that the app never calls.
    "morfessor",
    "pandas",
    "sphinx",
    "sphinx-argparse",
    "sphinx-rtd-theme",
    # transformers requires this for models, which need torch.
    "kernels",
    # This speeds up downloads of weights. A tokenizer's files come as quickly over plain HTTP.
    "hf-xet",
}


@cache
def shipped() -> dict[str, metadata.Distribution]:
    """The project's requirements and theirs, by canonical name. No extra of the project is among them."""
    found: dict[str, metadata.Distribution] = {}
    pending = [(line, "") for line in PROJECT["dependencies"]]
    seen = set(pending)
    while pending:
        line, asked_extra = pending.pop()
        requirement = Requirement(line)
        name, marker = canonicalize_name(requirement.name), requirement.marker
        if name not in UNUSED and (marker is None or marker.evaluate({"extra": asked_extra})):
            found[name] = metadata.distribution(name)
            wanted = {
                (each, extra) for each in found[name].requires or () for extra in ("", *requirement.extras)
            }
            pending += wanted - seen
            seen |= wanted
    return found


def is_shipped(name: str) -> bool:
    return canonicalize_name(name) in shipped()


def foreign_packages() -> list[str]:
    """Whatever else is installed, such as torch. Without it, any environment builds the same app."""
    return [
        package
        for package, owners in metadata.packages_distributions().items()
        if not any(is_shipped(owner) or owner == PROJECT["name"] for owner in owners)
    ]
