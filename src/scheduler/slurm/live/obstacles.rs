//! What stands in a waiting job's way: a limit's value, a drained node's reason, the time of maintenance.
//!
//! Each command is run once at most, and only if some job's reason calls for it.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::answer::{clusters, on_clusters, program, try_output};
use super::sinfo::{self, Nodes};
use crate::input::Context;
use crate::input::dates::DateOrder;
use crate::model::{Attempt, JobId, Obstacle, Reason};
use crate::query::ALL_CLUSTERS;
use crate::scheduler::slurm::field::Field;
use crate::scheduler::slurm::row::Row;
use crate::scheduler::slurm::{hostlist, value};
use crate::text::Text;
use crate::values::whole;

const MOST_DRAINED: usize = 3;
/// For the start of a reason's code and a word in it, the setting of sacctmgr that is meant. The first fit counts.
const SETTINGS: [(&str, &str, &str); 15] = [
    ("Grp", "RunMinutes", "GrpTRESRunMins"),
    ("Grp", "Minutes", "GrpTRESMins"),
    ("Grp", "Wall", "GrpWall"),
    ("Grp", "Submit", "GrpSubmitJobs"),
    ("Grp", "Jobs", "GrpJobs"),
    ("Grp", "", "GrpTRES"),
    ("Min", "", "MinTRES"),
    ("Max", "Wall", "MaxWall"),
    ("Max", "Minutes", "MaxTRESMins"),
    ("Max", "JobsPerAccount", "MaxJobsPA"),
    ("Max", "Jobs", "MaxJobs"),
    ("Max", "PerUser", "MaxTRESPU"),
    ("Max", "PerAccount", "MaxTRESPA"),
    ("Max", "PerNode", "MaxTRESPerNode"),
    ("Max", "PerJob", "MaxTRES"),
];
const ONLY_OF_QOS: [&str; 4] = ["MinTRES", "MaxJobsPA", "MaxTRESPU", "MaxTRESPA"];

pub fn add(jobs: &mut [Attempt], rows: &HashMap<JobId, Row>, cx: Context) {
    // With several clusters, one's partitions could be taken for another's.
    if clusters(cx).is_some_and(|names| names.contains(',') || names == ALL_CLUSTERS) {
        return;
    }
    let site = Site {
        cx,
        nodes: OnceCell::new(),
        maintenance: OnceCell::new(),
        of_qos: OnceCell::new(),
        of_accounts: OnceCell::new(),
    };
    for job in jobs {
        let (Some(row), Some(mut waiting)) =
            (job.id.as_ref().and_then(|id| rows.get(id)), job.detail().waiting.as_deref().cloned())
        else {
            continue;
        };
        let code = row.text(Field::Reason).unwrap_or_default();
        if code == "PartitionNodeLimit" && site.allows_size(job) {
            waiting.reason = Reason::NodesUnavailable;
        }
        // From 24.11, Slurm can say this of a job that named a drained node.
        let names_nodes = row.text(Field::ReqNodeList).is_some_and(|list| list != "(null)");
        if code.contains("May be reserved") && names_nodes && !site.drained(job, row).is_empty() {
            waiting.reason = Reason::NodesUnavailable;
        }
        waiting.obstacles = match waiting.reason {
            Reason::NodesUnavailable if code.contains("maintenance") => Vec::from_iter(site.maintenance()),
            Reason::NodesUnavailable => site.drained(job, row),
            _ if code.starts_with("Partition") => site.partition_limits(job, code),
            _ => Vec::from_iter(site.usage_limit(row, code)),
        };
        job.set_waiting(waiting);
    }
}

/// Each row of a table of sacctmgr, by the names of its columns.
type Table = Vec<HashMap<&'static str, String>>;

struct Site<'a> {
    cx: Context<'a>,
    nodes: OnceCell<Vec<Nodes>>,
    maintenance: OnceCell<Option<Obstacle>>,
    of_qos: OnceCell<Table>,
    of_accounts: OnceCell<Table>,
}

impl Site<'_> {
    fn nodes_for(&self, job: &Attempt) -> Vec<&Nodes> {
        let is_asked_for =
            |nodes: &&Nodes| job.queue.iter().flat_map(|list| list.split(',')).any(|name| name == nodes.partition);
        self.nodes.get_or_init(|| sinfo::ask(self.cx)).iter().filter(is_asked_for).collect()
    }

    /// Slurm gives the same reason where the partition is large enough, but too few of its nodes are up.
    fn allows_size(&self, job: &Attempt) -> bool {
        let nodes = self.nodes_for(job);
        let (Some(first), Some(wanted)) = (nodes.first(), job.request.nodes) else { return false };
        let (least, most) = first.job_size.split_once('-').unwrap_or((&first.job_size, &first.job_size));
        let most = whole(most).unwrap_or(u32::MAX).min(nodes.iter().map(|nodes| nodes.count).sum());
        (whole(least).unwrap_or(0)..=most).contains(&wanted) && nodes.iter().any(|nodes| nodes.why_out.is_some())
    }

    fn partition_limits(&self, job: &Attempt, code: &str) -> Vec<Obstacle> {
        let nodes = self.nodes_for(job);
        let Some(first) = nodes.first() else { return Vec::new() };
        let limit = |setting: &str, value: Text| Obstacle::Limit {
            holder: format!("partition {}", first.partition).into(),
            setting: setting.into(),
            value,
        };
        let own = || nodes.iter().filter(|nodes| nodes.partition == first.partition);
        let count = own().map(|nodes| nodes.count).sum::<u32>();
        match code {
            "PartitionTimeLimit" => vec![limit("MaxTime", first.time_limit.clone())],
            "PartitionNodeLimit" if job.request.nodes > Some(count) => {
                vec![limit("TotalNodes", count.to_string().into())]
            }
            "PartitionNodeLimit" => vec![limit("JobSize", first.job_size.clone())],
            "PartitionConfig" => Vec::from_iter(
                own()
                    .filter_map(|nodes| nodes.memory)
                    .max()
                    .map(|most| limit("RealMemory", most.as_request().into())),
            ),
            _ => Vec::new(),
        }
    }

    fn drained(&self, job: &Attempt, row: &Row) -> Vec<Obstacle> {
        let wanted = row.text(Field::ReqNodeList).filter(|&list| list != "(null)");
        let is_wanted = |nodes: &&Nodes| wanted.is_none_or(|wanted| hostlist::overlap(wanted, &nodes.names));
        let out = |nodes: &Nodes| Some(Obstacle::NodesOut { nodes: nodes.names.clone(), why: nodes.why_out.clone()? });
        self.nodes_for(job)
            .into_iter()
            .filter(is_wanted)
            .filter_map(out)
            .take(MOST_DRAINED)
            .collect()
    }

    fn maintenance(&self) -> Option<Obstacle> {
        let next = || {
            let listed = try_output(on_clusters("scontrol", self.cx).args(["-o", "show", "reservation"]), self.cx)?;
            let times = |line: &str| {
                let value = |key: &str| line.split(' ').find_map(|pair| pair.strip_prefix(key));
                let time = |key| value::time(value(key)?, DateOrder::DayFirst);
                value("Flags=")?.contains("MAINT").then_some((time("StartTime=")?, time("EndTime=")))
            };
            let (start, end) = listed.lines().filter_map(times).min()?;
            Some(Obstacle::Maintenance { start, end })
        };
        self.maintenance.get_or_init(next).clone()
    }

    fn usage_limit(&self, job: &Row, code: &str) -> Option<Obstacle> {
        let of_qos = code.strip_prefix("QOS");
        let rest = of_qos.or(code.strip_prefix("Assoc"))?;
        let (.., setting) = SETTINGS
            .into_iter()
            .find(|(start, word, _)| rest.starts_with(start) && rest.contains(word))?;
        let is_set = |row: &&HashMap<_, String>| row.get(setting).is_some_and(|value| !value.is_empty());
        let is = |row: &HashMap<_, String>, key, field| row.get(key).map(String::as_str) == job.text(field);
        let (holder, row) = if of_qos.is_some() {
            let table = self.of_qos.get_or_init(|| self.table("qos", &["Name"]));
            (
                format!("QOS {}", job.text(Field::Qos)?),
                table.iter().filter(is_set).find(|row| is(row, "Name", Field::Qos))?,
            )
        } else {
            let table = self.of_accounts.get_or_init(|| self.table("assoc", &["Account", "User"]));
            let applies = |row: &&HashMap<_, String>| {
                is(row, "Account", Field::Account) && (is(row, "User", Field::User) || row["User"].is_empty())
            };
            // The user's own row follows that of the account.
            (format!("account {}", job.text(Field::Account)?), table.iter().filter(is_set).rfind(applies)?)
        };
        Some(Obstacle::Limit {
            holder: holder.into(),
            setting: setting.into(),
            value: row[setting].as_str().into(),
        })
    }

    fn table(&self, entity: &str, keys: &[&'static str]) -> Table {
        let settings = SETTINGS
            .into_iter()
            .map(|(.., setting)| setting)
            .filter(|setting| entity == "qos" || !ONLY_OF_QOS.contains(setting));
        let columns: Vec<_> = keys.iter().copied().chain(settings).collect();
        let format = format!("format={}", columns.join(","));
        let answer = try_output(program("sacctmgr", self.cx).args(["-nP", "show", entity, &format]), self.cx)
            .unwrap_or_default();
        let rows = answer.lines().filter(|line| line.split('|').count() == columns.len());
        rows.map(|line| columns.iter().copied().zip(line.split('|').map(String::from)).collect())
            .collect()
    }
}
