import runpy
from importlib import metadata, resources
from pathlib import Path

import pytest

import bitvox


def test_it_is_installed_with_its_types_and_for_the_stable_abi():
    assert bitvox.__version__ == metadata.version("bitvox")
    assert {"py.typed", "_native.pyi"} <= {it.name for it in resources.files(bitvox).iterdir()}
    assert "cp310-abi3" in metadata.distribution("bitvox").read_text("WHEEL")


def test_the_example_makes_a_trimesh_of_the_same_volume():
    names = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "to_trimesh.py"))
    assert names["solid"].volume == pytest.approx(names["ball"].sum())
    assert names["solid"].is_watertight
