//! Clusters made of scripts that replay what real schedulers printed.

use crate::support::*;
use crate::time_shift::Shift;

pub const OPENPBS: &str = "echo 'pbs_version = 22.05.11'";
pub const TORQUE: &str = "echo 'Version: 6.1.3' >&2";

pub fn on(site: &Folder, arguments: &str) -> Run {
    jobstats(arguments)
        .env("PATH", site.path())
        .env("ROWS", site.path().join("rows"))
        .env("USER", "abc123")
}

/// A qstat that says its version in this way, and otherwise runs `answer`.
pub fn pbs(version: &str, answer: &str) -> Folder {
    let site = Folder::new();
    let script = format!("[ \"$1\" != --version ] || {{ {version}; exit; }}; [ \"$TZ\" = UTC ] || exit 9; {answer}");
    site.script("qstat", &script);
    site
}

/// Slurm gives live usage only to a job's owner, so the jobs must be those of whoever runs the tests.
pub fn busy_slurm(arguments: &str) -> Done {
    let me = me();
    let mut done = Shift::run(1_798_276_500, |shift| {
        let site = Folder::new();
        site.write("queue", shift.forward(&read("slurm/queue/squeue.txt")).replace("abc123", me));
        site.write("rows", shift.forward(&read("slurm/queue/sacct.txt")).replace("abc123", me));
        site.script("squeue", &read("scripted/squeue.sh"));
        site.script("sacct", &read("scripted/sacct.sh"));
        site.script("sstat", &format!("cat {}", fixture("slurm/queue/sstat.txt")));
        on(&site, arguments).done()
    });
    for (before, after) in [("USER ", ""), ("user ", ","), ("of ", ","), ("\"user\":\"", "\"")] {
        done.out = done.out.replace(&format!("{before}{me}{after}"), &format!("{before}abc123{after}"));
    }
    done
}

/// Jobs that wait for one another, for limits and for nodes.
pub fn stuck_slurm(arguments: &str) -> Done {
    Shift::run(1_798_320_500, |shift| {
        let site = Folder::new();
        site.write("queue", shift.forward(&read("slurm/stuck/squeue.txt")));
        site.write("rows", "JobID\n");
        site.script("squeue", &read("scripted/squeue.sh"));
        site.script("sacct", &read("scripted/sacct.sh"));
        site.script("sinfo", &format!("cat {}", fixture("slurm/stuck/sinfo.txt")));
        site.script("scontrol", &format!("echo '{}'", shift.forward(&read("slurm/stuck/reservation.txt"))));
        site.script("sacctmgr", &format!("cat {}/$3.txt", fixture("slurm/stuck")));
        on(&site, arguments).done()
    })
}

pub fn busy_grid_engine(arguments: &str) -> Done {
    Shift::run(1_798_276_469, |shift| {
        let site = Folder::new();
        for name in ["jobs.xml", "hosts.xml", "details.txt"] {
            site.write(name, shift.forward(&read(&format!("gridengine/queue/{name}"))));
        }
        site.write("default/common/accounting", shift.forward(&read("gridengine/queue/accounting")));
        site.script("qstat", &read("scripted/gridengine-qstat.sh"));
        site.script("qconf", &format!("cat {}", fixture("gridengine/queue/smp.txt")));
        on(&site, arguments).env("SGE_ROOT", site.path()).done()
    })
}

pub fn busy_openpbs(arguments: &str) -> Done {
    Shift::run(1_738_839_900, |shift| {
        let site = pbs(OPENPBS, "cat \"${0%/*}/jobs\"");
        site.write("jobs", shift.forward(&read("pbs/openpbs-active.qstat")));
        on(&site, arguments).done()
    })
}
