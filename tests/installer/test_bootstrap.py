"""run.py and bootstrap.py, on a tiny project and a local mock of the package index."""

import errno
import io
import json
import os
import platform
import runpy
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from support.local_server import reserve_closed_port, serve_http

CHECKOUT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
bootstrap = runpy.run_path(str(CHECKOUT / "bootstrap.py"))
pytestmark = pytest.mark.skipif(not UV.exists(), reason="needs uv beside this Python, on a POSIX system")

PACKAGE = {
    "nextword_lsp/__main__.py": "import sys; print('ran', *sys.argv[1:])",
    "nextword_lsp/neural/store.py": "def require_libraries(): import onnxruntime",
}
REQUIREMENTS = (
    'Requires-Dist: psutil\nProvides-Extra: neural\nRequires-Dist: onnxruntime; extra == "neural"\n'
)


def build_wheel(name, files=(), metadata="", tag="py3-none-any"):
    """Return the wheel's file name and contents."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as wheel:
        for path, text in dict(files).items():
            wheel.writestr(path, text)
        wheel.writestr(
            f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n{metadata}"
        )
        wheel.writestr(
            f"{name}-1.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"
        )
        wheel.writestr(f"{name}-1.dist-info/RECORD", "")
    return f"{name}-1-{tag}.whl", content.getvalue()


class Machine:
    """A home directory, a PATH that holds only uv and this Python, and a package index."""

    def __init__(self, root):
        self.python, self.directory = Path(sys.executable).resolve(), root / "my editor"
        self.wheels = {
            "pip": build_wheel("pip"),
            "onnxruntime": build_wheel("onnxruntime", {"onnxruntime.py": ""}),
        }
        self.wheels["psutil"] = build_wheel("psutil", {"psutil.py": "process_iter = lambda _: []"})
        name, content = build_wheel("nextword_lsp", PACKAGE, REQUIREMENTS)
        self.source = root / name
        self.source.write_bytes(content)
        (root / "bin").mkdir()
        (root / "bin/uv").symlink_to(UV)
        self.variables = {
            "HOME": str(root),
            "PATH": str(root / "bin"),
            "PIP_CONFIG_FILE": os.devnull,
            "UV_HTTP_RETRIES": "0",
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def handle_get(self, request):
        *_, project, filename = request.path.split("/")
        if project not in self.wheels:
            return request.send_content(b"", 404)
        name, content = self.wheels[project]
        return request.send_content(content if filename else f'<a href="{name}">{name}</a>'.encode())

    def run_script(self, *arguments, **variables):
        """Return the exit status and the lines of output. Standard input stays open, as in an editor."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [self.python, *arguments]
        with subprocess.Popen(command, env=self.variables | variables, text=True, **pipes) as child:
            lines = child.stdout.read().splitlines()
            return child.wait(), lines

    def install(self, *options, **variables):
        return self.run_script(
            "-I", CHECKOUT / "bootstrap.py", self.directory, self.source, *options, **variables
        )

    def list_environments(self):
        return sorted(path.name for path in self.directory.glob("server-*"))


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    with serve_http(machine.handle_get) as url:
        machine.variables["PIP_INDEX_URL"] = f"{url}/simple"
        yield machine


def test_every_file_names_the_same_python():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    version = bootstrap["PYTHON_VERSION"]
    assert (CHECKOUT / ".python-version").read_text() == f"{version}\n"
    assert project["requires-python"] == f">={version}"


def test_progress_is_one_line_a_step_and_a_current_install_does_nothing(machine):
    assert machine.install() == (0, ["Getting Python 3.14", "Installing nextword-lsp"])
    assert machine.install() == (0, [])


def test_an_unreachable_source_is_named_last_and_the_next_run_succeeds(machine):
    with reserve_closed_port() as url:
        status, lines = machine.install("--model", "some/model", PIP_INDEX_URL=url)
    assert status == 1 and lines[-1].startswith("The package source is unreachable.")
    assert machine.list_environments() == []
    status, lines = machine.install("--model", "some/model")
    assert (status, lines[-1]) == (0, "ran neural install some/model")


@pytest.mark.parametrize("has_uv", [True, False])
def test_run_py_names_an_unreachable_source_and_how_to_retry(machine, tmp_path, has_uv):
    for name in ("run.py", "bootstrap.py", "pyproject.toml"):
        shutil.copy(CHECKOUT / name, tmp_path)
    if not has_uv:
        (tmp_path / "bin/uv").unlink()
    with reserve_closed_port() as url:
        status, lines = machine.run_script(tmp_path / "run.py", "doctor", PIP_INDEX_URL=url, PIP_RETRIES="1")
    assert status == 1 and "source is unreachable" in lines[-1] and lines[-1].endswith("again to retry.")


def test_a_failed_update_keeps_the_environment_and_a_successful_one_replaces_it(machine):
    machine.install()
    [first] = machine.list_environments()
    (machine.directory / "installed.json").write_text(json.dumps({"folder": first, "digest": "older"}))
    with reserve_closed_port() as url:
        assert machine.install(PIP_INDEX_URL=url)[0] == 1
    assert machine.list_environments() == [first]
    assert machine.install()[0] == 0
    [second] = machine.list_environments()
    assert second != first


def test_a_second_model_reuses_the_environment(machine):
    machine.install("--model", "first/model")
    assert machine.install("--model", "second/model") == (0, ["ran neural install second/model"])


def test_a_missing_wheel_is_named_and_only_onnxruntime_is_optional(machine):
    machine.wheels["onnxruntime"] = build_wheel("onnxruntime", tag="py3-none-win_ia64")
    assert machine.install("--model", "some/model")[0] == 0
    machine.wheels["psutil"] = build_wheel("psutil", tag="py3-none-win_ia64")
    status, lines = machine.install("--force")
    assert status == 1 and lines[-1].startswith("There is no wheel of psutil")


def test_without_a_usable_python_the_one_found_is_named(machine, tmp_path):
    script = tmp_path / "bootstrap.py"
    script.write_text((CHECKOUT / "bootstrap.py").read_text().replace('VERSION = "3.14"', 'VERSION = "3.99"'))
    status, lines = machine.run_script(script, machine.directory, machine.source)
    assert status == 1 and f"no usable Python: the one found is {platform.python_version()}" in lines[-1]


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)),
        ChildProcessError("error: Failed to fetch\n  cause: There is not enough space\n  on the disk."),
    ],
)
def test_a_full_disk_is_named(error):
    assert bootstrap["describe_failure"](error).splitlines()[-1].startswith("The disk is full.")


def test_the_index_of_pips_configuration_file_is_used(machine, tmp_path):
    (tmp_path / "pip.conf").write_text(f"[install]\nindex_url = {machine.variables.pop('PIP_INDEX_URL')}\n")
    # Whichever extra indexes the system's file names, only the mock has a pip of version 1.
    variables = {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf"), "UV_CONSTRAINT": str(tmp_path / "pins.txt")}
    (tmp_path / "pins.txt").write_text("pip==1\npsutil==1\n")
    assert machine.install(**variables)[0] == 0


def test_a_python_with_neither_pip_nor_uv_downloads_uv(machine, tmp_path):
    venv.create(tmp_path / "bare")
    machine.python = tmp_path / "bare/bin/python"
    (tmp_path / "bin/uv").unlink()
    tag = f"py3-none-{'macosx' if sys.platform == 'darwin' else 'musllinux'}_1_1_{platform.machine()}"
    machine.wheels["uv"] = build_wheel(
        "uv", {"uv-1.data/scripts/uv": f'#!/bin/sh\nexec "{UV}" "$@"'}, tag=tag
    )
    assert machine.install() == (0, ["Downloading uv", "Getting Python 3.14", "Installing nextword-lsp"])
    assert "Downloading uv" not in machine.install("--force")[1]
