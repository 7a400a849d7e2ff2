"""Large saved output for the benchmark. It is seeded, so every run reads the same bytes."""

import json
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
START, YEAR = 1_735_689_600, 365 * 86_400
FIRST_ID, ARRAY_ID = 5_000_000, 4_000_000
HEADER = "JobID|User|Partition|State|ExitCode|Submit|Start|End|Elapsed|Timelimit|AllocCPUS|ReqMem|TotalCPU|MaxRSS|NodeList|JobName"
ENDINGS = [("COMPLETED", 0)] * 90 + [("FAILED", 1)] * 6 + [("TIMEOUT", 0), ("OUT_OF_MEMORY", 0)]
ENDINGS += [("CANCELLED by 61001", 0)] * 2


@dataclass(frozen=True)
class Job:
    number: int
    task: int | None
    user: str
    name: str
    host: str
    submitted: int
    started: int
    wall: int
    cores: int
    kib: int
    state: str
    status: int


def jobs(count: int, is_array: bool = False) -> Iterator[Job]:
    """A year of them, in the order of their submission. abc123 owns 1%, and heavy 30%."""
    chance = random.Random(1)
    for index in range(count):
        roll, started = chance.random(), START + index * YEAR // count + 600
        user = "abc123" if roll < 0.01 or is_array else "heavy" if roll < 0.31 else f"user{chance.randrange(400)}"
        yield Job(
            ARRAY_ID if is_array else FIRST_ID + index, index + 1 if is_array else None, user,
            "sweep" if is_array else f"{chance.choice(['align', 'fit', 'train', 'mesh'])}_{chance.randrange(100)}",
            f"ddy{chance.randrange(200)}", START if is_array else started - 600, started, chance.randrange(60, 14_400),
            4 if is_array else chance.choice([1, 1, 4, 16]), chance.randrange(10_000, 7_000_000), *chance.choice(ENDINGS),
        )  # fmt: skip


def span(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def with_distinct_names(count: int) -> Iterator[Job]:
    """Letters, since names that differ only in digits are one work."""
    letters = str.maketrans("0123456789", "abcdefghij")
    return (replace(job, user="abc123", name=f"run_{job.number}".translate(letters)) for job in jobs(count))


def on_many_nodes(nodes: int) -> Iterator[Job]:
    return (replace(job, host=f"n[1-{nodes}]", state="FAILED", status=1) for job in jobs(1))


def queue_behind_held_tasks(count: int) -> Iterator[str]:
    """For fixtures/scripted/squeue.sh. Each job waits for one task of a held array."""
    yield "JobArrayID|UserName|State|Reason|SubmitTime|Dependency|Name\n"
    for task in range(count):
        yield f"1_{task}|abc123|PENDING|JobHeldUser|{START}||sweep\n"
        yield f"{FIRST_ID + task}|abc123|PENDING|Dependency|{START}|afterok:1_{task}(unfulfilled)|next\n"


def sacct_dump(listed: Iterator[Job]) -> Iterator[str]:
    """`sacct -P`, with two steps for each job."""
    yield HEADER + "\n"
    for job in listed:
        instants = (job.submitted, job.started, job.started + job.wall)
        submitted, start, end = (time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(instant)) for instant in instants)
        name, cpu = f"{job.number}_{job.task}" if job.task else job.number, span(job.wall * job.cores * 3 // 4)
        ran = f"{start}|{end}|{span(job.wall)}"
        ending, used = f"{job.state}|{job.status}:0", f"{cpu}|{job.kib}K"
        yield f"{name}|{job.user}|compute|{ending}|{submitted}|{ran}|08:00:00|{job.cores}|8G|{cpu}||{job.host}|{job.name}\n"
        yield f"{name}.batch|||{ending.replace(' by 61001', '')}|{start}|{ran}||{job.cores}||{used}|{job.host}|batch\n"
        yield f"{name}.extern|||COMPLETED|0:0|{start}|{ran}||{job.cores}||00:00.001|880K|{job.host}|extern\n"


def array_log(count: int) -> Iterator[str]:
    """Grid Engine's accounting file."""
    for job in jobs(count, is_array=True):
        times, status = f"{job.submitted}:{job.started}:{job.started + 60}", int(job.state != "COMPLETED")
        usage = f"60:170:1:{job.kib}:{'0:' * 14}NONE:d:smp:4:{job.task}:171:1:1"
        usage += f":-l h_rt=3600,h_vmem=2G:0:NONE:{job.kib * 1024}:0:0"
        yield f"all.q:{job.host}:users:abc123:sweep:{job.number}:sge:0:{times}:0:{status}:{usage}\n"


def qstat_text(count: int) -> Iterator[str]:
    """Copies of one job of a real `qstat -x -f`."""
    first = (FIXTURES / "captures/pbs/finished.qstat").read_text().split("Job Id: ")[1]
    for index in range(count):
        yield f"Job Id: {FIRST_ID + index}.{first.split('.', 1)[1]}"


def sacct_json(count: int) -> Iterator[str]:
    """Copies of one job of a real `sacct --json`, which has two steps."""
    job: dict[str, Any] = json.loads((FIXTURES / "captures/slurm/resized-24.11.json").read_text())["jobs"][-1]
    text = json.dumps({**job, "job_id": "@"}, indent=2)
    yield '{\n"jobs": [\n'
    for index in range(count):
        yield ",\n" * (index > 0) + text.replace('"@"', str(FIRST_ID + index))
    yield "\n]\n}\n"


def saved(path: Path, lines: Callable[[], Iterator[str]]) -> Path:
    if not path.exists():
        partial = path.with_name("partial")
        with partial.open("w") as file:
            file.writelines(lines())
        partial.rename(path)
    return path
