import pytest

from installers import dependencies
from installers.product import NOTICES


@pytest.fixture(scope="module")
def inside(folder):
    """Where the programs' own files are."""
    return folder / "_internal" if (folder / "_internal").exists() else folder.parent / "Frameworks"


@pytest.mark.parametrize("package", ["torch", "pyarrow", "pandas", "sphinx", "pytest"])
def test_what_the_app_does_not_need_stays_out(inside, package):
    assert not list(inside.glob(f"{package}*"))


def test_the_notices_name_all_that_is_shipped(inside):
    notices = (inside / "resources" / NOTICES).read_text(encoding="utf-8")
    for wheel in dependencies.shipped().values():
        assert f"\n{wheel.name} " in notices
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in notices
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices
