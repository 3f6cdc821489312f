"""Timing whole commands. Each time is saved, and a command that was interrupted starts again from nothing."""

import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from semdom.files import read_json, write_json

_HERE = Path(__file__).resolve().parent
_BFLOAT16_PROBE = "from semdom.models.kernels import cpu_has_bfloat16; print(cpu_has_bfloat16())"
# From the folder that it may write to, the words of a command.
Command = Callable[[Path], Sequence[object]]


class Timing(NamedTuple):
    times: list[float]
    megabytes: float
    # What the last run wrote.
    out: Path

    @property
    def seconds(self) -> float:
        return median(self.times)

    def __str__(self) -> str:
        spread = f" ({min(self.times):.2f}–{max(self.times):.2f})" if len(self.times) > 1 else ""
        return f"{self.seconds:.2f}{spread}"


class Stopwatch:
    def __init__(self, folder: Path, without_bfloat16: bool, again: bool) -> None:
        self.folder, self.without_bfloat16, self.environment = folder, without_bfloat16, dict(os.environ)
        self._again, self._timed = again, set[str]()
        if without_bfloat16:
            paths = [str(_HERE / "without_bfloat16"), os.environ.get("PYTHONPATH")]
            self.environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
            self.environment["ONEDNN_MAX_CPU_ISA"] = "AVX512_CORE"

    def machine(self) -> str:
        probe = subprocess.check_output([sys.executable, "-c", _BFLOAT16_PROBE], env=self.environment, text=True)
        bfloat16 = "yes" if probe.strip() == "True" else "switched off" if self.without_bfloat16 else "no"
        names = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
        cpu = next(names, platform.machine()).rpartition(": ")[2]
        threads = os.environ.get("OMP_NUM_THREADS", "not set")
        return f"{cpu}; cores: {len(os.sched_getaffinity(0))}; OMP_NUM_THREADS: {threads}; bfloat16: {bfloat16}."

    def _once(self, command: Sequence[object], log: Path) -> list[float]:
        words = list(map(str, command))
        with log.open("w") as output:
            measured = [sys.executable, str(_HERE / "measure.py"), *words]
            done = subprocess.run(measured, stdout=subprocess.PIPE, stderr=output, env=self.environment, check=False)
        if done.returncode:
            raise SystemExit(f"This failed, and {log} has its output: {shlex.join(words)}")
        return json.loads(done.stdout)

    def time(self, name: str, command: Command, repeats: int = 1) -> Timing:
        out = self.folder / name
        saved = out.with_name(f"{out.name}.json")
        is_stale = self._again and name not in self._timed
        runs = read_json(saved) if saved.exists() and not is_stale else []
        while len(runs) < repeats:
            print(f"Timing {name}", file=sys.stderr)
            words = command(out)
            saved.unlink(missing_ok=True)
            shutil.rmtree(out, ignore_errors=True)
            out.mkdir(parents=True)
            runs.append(self._once(words, out.with_name(f"{out.name}.log")))
            write_json(saved, runs)
        self._timed.add(name)
        return Timing([seconds for seconds, _ in runs], max(megabytes for _, megabytes in runs), out)
