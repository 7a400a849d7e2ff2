#!/usr/bin/env python3
"""reruns.py BINARY LIST: how many real job scripts would `--rerun` hold back, had they run out of time?

Each line of LIST ends with a tab and the path of a script, which lies among the other files of its project.
Each is taken to have been submitted from its own folder, with a plain word for each of $1..$N that it reads,
to a scheduler that keeps neither scripts nor variables. Nothing is submitted, and no script is run.
"""
import getpass
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

SACCT = Path(__file__).resolve().parents[2] / "fixtures/scripted/sacct.sh"
USER = getpass.getuser()
START = int(time.time()) + 60  # No script is then newer than its job.


def command(site: Path, name: str, body: str) -> None:
    (site / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n")
    (site / name).chmod(0o755)


def slurm(site: Path, script: Path, words: str) -> None:
    (site / "rows").write_text(
        "JobID|User|JobName|State|ExitCode|Submit|Start|End|ElapsedRaw|Timelimit|AllocCPUS|TotalCPU|WorkDir|SubmitLine\n"
        f"5|{USER}|{script.name}|TIMEOUT|0:0|{START}|{START}|{START + 3600}|3600|01:00:00|1|59:00|{script.parent}|"
        f"sbatch {script.name}{words}\n")
    command(site, "sacct", f"ROWS={site}/rows\n. {SACCT}")


def gridengine(site: Path, script: Path, words: str) -> None:
    times = f"{START}000:{START}000:{START + 3600}000"
    (site / "default/common").mkdir(parents=True)
    (site / "default/common/accounting").write_text(
        f"all.q:n1:users:{USER}:{script.name}:5:sge:0:{times}:44:137:3600:3540:{'0:' * 16}NONE:d:NONE:1:0:3540:0:0:"
        f"-l h_rt=3600:0:NONE:1000:0:0:NONE:NONE:1000:0:login1:{script.parent}:qsub -cwd {script.name}{words}\n")
    command(site, "qstat", "echo '<job_info/>'")


def pbs(site: Path, script: Path, words: str) -> None:
    passed = f" -F {words.strip()}" if words else ""
    (site / "job").write_text(
        f"Job Id: 5.head\n Job_Name = job\n Job_Owner = {USER}@head\n job_state = C\n exec_host = n1/0\n exit_status = -11\n"
        " Resource_List.walltime = 01:00:00\n resources_used.walltime = 01:00:05\n resources_used.cput = 00:59:00\n"
        f" Variable_List = PBS_O_WORKDIR={script.parent}\n submit_args = {script.name}{passed}\n")
    command(site, "qstat", f'case $1 in --version) echo "Version: 6.1.3";; -f) cat {site}/job;; esac')


def reasons(binary: Path, script: Path) -> list[str]:
    text = script.read_text(errors="replace")
    code = re.sub(r"'[^']*'|#.*", "", text)
    count = max(map(int, re.findall(r"\$\{?([1-9])", code)), default=0)
    words = "".join(f" word{number}" for number in range(count))
    scheduler = slurm if "\n#SBATCH" in f"\n{text}" else pbs if "\n#PBS" in f"\n{text}" else gridengine
    with tempfile.TemporaryDirectory() as folder:
        scheduler(Path(folder), script, words)
        environment = {"PATH": folder, "SGE_ROOT": folder, "HOME": folder, "JOBSTATS_CONFIG": "/dev/null"}
        done = subprocess.run([binary, "5", "--rerun", "--scheduler", scheduler.__name__], env=environment,
                              capture_output=True, text=True, check=False)
    if "1 to resubmit" in done.stderr:
        return []
    held = re.search("held back: (.*)", done.stderr)
    return (held[1] if held else done.stderr).replace(" (job 5)", "").split("; ")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    scripts = [Path(line.split("\t")[-1]) for line in Path(sys.argv[2]).read_text().splitlines()]
    held = {script: found for script in scripts if (found := reasons(Path(sys.argv[1]).resolve(), script))}
    for script, found in held.items():
        print(f"{script}: {'; '.join(found)}")
    kinds = Counter(re.sub("it reads .*, for", "it reads a variable for", found[0]) for found in held.values())
    print(f"\n{len(held)} of {len(scripts)} held back", *(f"{count} {kind}" for kind, count in kinds.most_common()), sep="\n")


if __name__ == "__main__":
    main()
