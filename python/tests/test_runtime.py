"""Threads, signals and forks. Each runs in a process of its own, and would hang if it failed."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

import cellide

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs signals and fork")

PRELUDE = """
import itertools, multiprocessing, os, signal, threading, time
import numpy as np
import cellide
x = np.random.default_rng(1).uniform(0, 20, (5000, 3))
def count(backend):
    try:
        return len(cellide.pairs(x, 0.5, backend=backend))
    except RuntimeError as error:
        return str(error)
"""


def output_of(code):
    command = [sys.executable, "-c", PRELUDE + dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    "endless",
    [
        "gas.run(10**12)",
        "cellide.pairs(many, 0.0, method='brute')",
        "cellide.Index(many, structure='naive').nearest(many)",
        "cellide.Index(many, structure='naive').pairs()",
        "cellide.Simulation.preset('gas', bodies=200_000).distribution('rdf', rdf_range=35)",
        "cellide.Simulation.preset('gas', bodies=50, solver='event', dt=1e6).run(1000)",
        "cellide.write(os.path.join(folder, 'a.xyz'), itertools.repeat(cellide.Frame(many)))",
    ],
)
def test_a_long_call_lets_a_thread_send_ctrl_c_and_then_stops(endless, tmp_path):
    code = f"""
        folder = {str(tmp_path)!r}
        gas = cellide.Simulation.preset("gas", bodies=500)
        many = np.random.default_rng(1).uniform(0, 1, (1_000_000, 3))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {endless}
        except KeyboardInterrupt:
            before = gas.steps
            gas.run(3)
            print(gas.steps - before)
    """
    assert output_of(code) == "3"
    assert not list(tmp_path.iterdir())


def test_a_second_ctrl_c_gives_up_the_step_and_leaves_the_old_checkpoint(tmp_path):
    scene, checkpoint = tmp_path / "a.toml", tmp_path / "c"
    scene.write_text("bodies.count = 50\noutput.checkpoint = 'c'")
    cellide.run(scene, steps=0, solver="event", dt=1e6)
    before = checkpoint.read_bytes()
    code = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt_twice():
            while not os.path.exists({str(tmp_path / ".cellide-c.lock")!r}):
                time.sleep(0.01)
            for _ in range(2):
                time.sleep(0.5)
                os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt_twice, daemon=True).start()
        try:
            cellide.run({str(checkpoint)!r}, steps=1000)
        except KeyboardInterrupt:
            print("stopped")
    """
    assert output_of(code) == "stopped"
    assert checkpoint.read_bytes() == before
    assert sorted(tmp_path.iterdir()) == [scene, checkpoint]


def test_a_forked_child_has_threads_of_its_own():
    code = """
        finder = cellide.PairFinder()
        def inherited():
            return len(finder.pairs(x, 0.5))
        wanted = inherited()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print([*pool.map(count, ["auto", "cpu"]), pool.apply(inherited)] == [wanted] * 3)
    """
    assert output_of(code) == "True"


def test_neighbour_lists_work_after_a_fork():
    code = """
        def entries(size):
            return len(cellide.neighbour_list("i", x[:size], 60 / size**0.7, 5, True))
        sizes = [1, 2, 200, 5000]
        wanted = list(map(entries, sizes))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(entries, sizes) == wanted)
    """
    assert output_of(code) == "True"


@pytest.mark.usefixtures("gpu")
def test_a_forked_child_is_told_why_it_has_no_gpu():
    code = """
        wanted = count("gpu")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            on_auto, on_gpu = pool.map(count, ["auto", "gpu"])
        print(on_auto == wanted, "spawn" in on_gpu)
    """
    assert output_of(code) == "True True"


def test_threads_search_side_by_side():
    code = """
        from concurrent.futures import ThreadPoolExecutor
        cellide.set_threads(3)
        index = cellide.Index(x, 0.5)
        with ThreadPoolExecutor(4) as pool:
            counts = pool.map(lambda n: len(index.pairs()) if n % 2 else count("cpu"), range(12))
        print(len(set(counts)))
    """
    assert output_of(code) == "1"
