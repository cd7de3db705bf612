"""Pictures, the window, Ctrl-C and the manual's examples. These need an adapter and Xvfb."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bitvox

CHECKOUT = Path(os.environ["BITVOX_CHECKOUT"])
FRONT = {"size": (96, 64), "look": (0, 0), "ortho": True, "background": "none"}


def run_python(code, *wrapper, **environment):
    command = [*wrapper, sys.executable, "-c", f"import bitvox, numpy as np\n{code}"]
    environment = os.environ | environment
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_x_is_to_the_right_and_y_is_up():
    cells = np.array([[[1], [2]], [[3], [0]]])
    picture = bitvox.Scene(cells, np.vstack([[0, 0, 0], np.eye(3)])).render(**FRONT)
    assert (picture.shape, picture.dtype) == ((64, 96, 4), np.uint8)
    corners = picture[[46, 18, 46], [34, 34, 62]]
    assert corners[:, :3].argmax(1).tolist() == [0, 1, 2]
    assert corners[:, 3].tolist() == [255] * 3
    assert picture[18, 62, 3] == picture[0, 0, 3] == 0


def test_a_picture_does_not_depend_on_those_before_it():
    model = bitvox.load(CHECKOUT / "examples/lighthouse.vox")
    first = model.render(size=(160, 120))
    model.render(size=(50, 90), look=(200, -60), time=23, wireframe=True, no_ao=True)
    assert np.array_equal(model.render(size=(160, 120)), first)
    many = bitvox.Scene(1 + np.arange(1000).reshape(10, 10, 10))
    wide = many.render(**FRONT)
    bitvox.load(CHECKOUT / "examples/cottage.schem", packs="none").render(**FRONT)
    assert np.array_equal(many.render(**FRONT), wide)
    assert np.array_equal(model.render(size=(160, 120)), first)


def test_a_traced_picture_follows_its_sky_and_leaves_the_next_picture_alone():
    scene = bitvox.Scene(np.ones((8, 8, 8), bool))
    view = {"size": (48, 48), "look": (45, -35)}
    drawn = scene.render(**view)
    traced = scene.render(**view, trace=True, sky="ffffff", samples=4)
    # Under an even sky, every face of a cube has one brightness.
    assert np.ptp(traced[16:32, 18:30, 1]) <= 2 < np.ptp(drawn[16:32, 18:30, 1])
    assert np.array_equal(scene.render(**view), drawn)


def test_a_notebook_gets_a_png_and_save_writes_animations(tmp_path):
    scene = bitvox.Scene.from_points([(0, 0, 0), (3, 3, 3)])
    assert scene._repr_png_().startswith(b"\x89PNG")
    scene.save(tmp_path / "-a.gif", size=(32, 32), turntable=3)
    assert (tmp_path / "-a.gif").read_bytes().startswith(b"GIF89a")


def test_with_no_adapter_meshing_works_and_render_says_what_to_install():
    code = """
scene = bitvox.Scene([[[1]]])
assert len(bitvox.mesh(scene.ids).indices) == 12 and scene._repr_png_() is None
try:
    scene.render()
except RuntimeError as error:
    print(error)"""
    assert "mesa-vulkan-drivers" in run_python(code, WGPU_BACKEND="metal")


def test_the_child_of_a_fork_can_save_what_its_parent_has(tmp_path):
    code = f"""
import multiprocessing
scene = bitvox.Scene(np.ones((200, 9, 200), bool))
scene.save("{tmp_path}/a.glb")
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.apply(scene.save, ["{tmp_path}/b.glb"])"""
    run_python(code)
    assert (tmp_path / "a.glb").stat().st_size == (tmp_path / "b.glb").stat().st_size


@pytest.mark.parametrize(
    "call",
    [
        "bitvox.mesh(np.broadcast_to(1, (10_000,) * 3))",
        "bitvox.mesh_labels(np.broadcast_to(2**40, (10_000,) * 3))",
        "bitvox.Scene([[[1]]]).save('a.png', samples=1024, turntable=1024)",
    ],
)
def test_ctrl_c_interrupts_a_call_that_would_take_hours(tmp_path, monkeypatch, call):
    # The signal is sent as soon as the call has started a thread of its own.
    code = f"""
import os, signal, threading
def interrupt(threads):
    while len(os.listdir("/proc/self/task")) <= threads + 1:
        os.sched_yield()
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, args=[len(os.listdir("/proc/self/task"))]).start()
try:
    {call}
except KeyboardInterrupt:
    print(bitvox.Scene([[[1]]]).render(size=(8, 6)).shape)"""
    monkeypatch.chdir(tmp_path)
    assert run_python(code) == "(6, 8, 4)\n"
    assert not [*tmp_path.iterdir()]


def test_show_opens_a_window_each_time_and_returns_when_it_closes(tmp_path):
    code = """
import subprocess, threading
for _ in range(2):
    shown = threading.Thread(target=lambda: print(bitvox.Scene([[[1]]]).show(size=(320, 240))))
    shown.start()
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "bitvox"]
    window = subprocess.check_output(search).split()[0]
    while shown.is_alive():
        subprocess.run(["xdotool", "windowfocus", window, "key", "Escape"], capture_output=True)
        shown.join(0.5)"""
    folders = {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    assert run_python(code, "xvfb-run", "--auto-servernum", **folders) == "None\nNone\n"


def test_show_with_no_display_says_so(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(RuntimeError, match="display"):
        bitvox.Scene([[[1]]]).show()


@pytest.mark.parametrize("page", ["README.md", "docs/arrays.md"])
def test_the_examples_of_the_manual_run(tmp_path, monkeypatch, page):
    examples = re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(CHECKOUT / "examples")
    exec("".join(examples), {})
    assert [*tmp_path.glob("*.png")]
