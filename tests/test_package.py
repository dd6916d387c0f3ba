import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PARTS = ("schema", "warehouse", "transforms", "models", "cli")


def test_the_wheel_holds_every_source_file_and_runs_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    for part in PARTS:
        shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {f"microprint/{p.relative_to(source)}" for p in source.rglob("*") if p.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    subprocess.run(
        [sys.executable, "-c", build, tmp_path], cwd=source, check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == expected
        wheel.extractall(tmp_path / "installed")

    script = "import microprint.cli.main as cli; print(cli.__file__); cli.run(['schema', 'peaks'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    shown = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert shown.startswith(str(tmp_path / "installed")) and "Fragment length" in shown


def test_help_loads_no_heavy_library():
    script = "import sys, microprint.cli.main as cli; cli.run(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"duckdb", "numpy", "polars", "pyarrow", "rich"} & set(loaded)
