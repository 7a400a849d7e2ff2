"""Timing commands with hyperfine, and printing them beside their peers."""

import json
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Timed:
    label: str
    seconds: float


def output(command: str) -> str:
    return subprocess.run(shlex.split(command), check=True, capture_output=True, text=True).stdout


def jobs(command: str) -> list[dict[str, Any]]:
    return list(json.loads(output(f"{command} --json")))


def timed(label: str, command: str, runs: int = 10, statuses: tuple[int, ...] = (0,)) -> Timed:
    """The median. A single run, for what takes minutes, has no warm-up."""
    with tempfile.NamedTemporaryFile() as results:
        options = ["--shell=none", f"--warmup={int(runs > 1)}", f"--runs={runs}", "--export-json", results.name]
        subprocess.run(["hyperfine", "--ignore-failure", *options, command], check=True, capture_output=True)
        (result,) = json.load(results)["results"]
    if not set(result["exit_codes"]) <= set(statuses):
        raise SystemExit(f"{command} exited with {result['exit_codes']}")
    return Timed(label, result["median"])


def cpu_time(label: str, command: str) -> Timed:
    """The least of three runs, over all threads."""

    def once() -> float:
        words = ["time", "-f", "%U %S", *shlex.split(command)]
        run = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        return sum(map(float, run.stderr.split()[-2:]))

    return Timed(label, min(once() for _ in range(3)))


def peak_mib(command: str) -> float:
    run = subprocess.run(["time", "-f", "%M", *shlex.split(command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(run.stderr.split()[-1]) / 1024


def own_peak_mib(command: str) -> float:
    """Without the commands that it runs, which `time` would count. Sampled every millisecond."""
    process = subprocess.Popen(shlex.split(command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = next((int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")), peak)
        time.sleep(0.001)
    return peak / 1024


def agree(question: str, ours: list[str], theirs: list[str]) -> None:
    if not ours or ours != theirs:
        raise SystemExit(f"{question}: the answers differ:\n{ours[-30:]}\n{theirs[-30:]}")


def heading(title: str) -> None:
    print(f"\n{title}\n\n| Question | Time | Memory | Beside |\n|---|---|---|---|", flush=True)


def rounded(figure: float) -> str:
    """Two digits, since runs differ by a tenth or more."""
    return f"{float(f'{figure:.2g}'):g}"


def row(ours: Timed, mib: float | None, *others: Timed) -> None:
    def shown(seconds: float) -> str:
        return f"{rounded(seconds * 1000)} ms" if seconds < 0.1 else f"{rounded(seconds)} s"

    def beside(other: Timed) -> str:
        ratio = other.seconds / ours.seconds
        comparison = f"{rounded(ratio)} times as fast as" if ratio >= 1 else f"{rounded(1 / ratio)} times the time of"
        return f"{comparison} {other.label} ({shown(other.seconds)})"

    memory = "" if mib is None else f"{mib:.0f} MiB"
    print(f"| {ours.label} | {shown(ours.seconds)} | {memory} | {'; '.join(map(beside, others))} |", flush=True)
