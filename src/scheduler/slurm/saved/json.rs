//! One job of `sacct --json`, from 21.08 on, turned into the rows that sacct would have printed.

use serde_json::Value;

use crate::model::TaskSet;
use crate::scheduler::slurm::field::Field;
use crate::scheduler::slurm::row::Row;
use crate::scheduler::slurm::states::State;

/// Slurm's marks for no value begin here.
const NO_VALUE: u64 = 0xffff_fffe;

pub fn rows(object: &str) -> Result<Vec<Row>, String> {
    let job: Value = serde_json::from_str(object).map_err(|error| format!("its JSON is broken ({error})"))?;
    let raw_id = number(&job["job_id"]).ok_or("it has no job_id")?;
    let id = id(&job, raw_id);
    let mut row = common(&job, &id, &job["state"]["current"])
        .ok_or("it has no state that sacct writes; the JSON of squeue and scontrol is not read")?;
    let texts = [
        (Field::JobName, &job["name"]),
        (Field::User, &job["user"]),
        (Field::Partition, &job["partition"]),
        (Field::NodeList, &job["nodes"]),
        (Field::Reason, &job["state"]["reason"]),
        (Field::Constraints, &job["constraints"]),
        (Field::AdminComment, &job["comment"]["administrator"]),
        (Field::Comment, &job["comment"]["job"]),
        (Field::SubmitLine, &job["submit_line"]),
        (Field::WorkDir, &job["working_directory"]),
        (Field::StdOut, &job["stdout"]),
        (Field::StdErr, &job["stderr"]),
        (Field::Exclusive, &job["exclusive"]),
        (Field::Cluster, &job["cluster"]),
        (Field::Account, &job["account"]),
    ];
    texts.into_iter().for_each(|(field, value)| row.set(field, word(value)));
    row.set(Field::JobIdRaw, &raw_id.to_string());
    row.set(Field::DerivedExitCode, &exit_code(&job["derived_exit_code"]));
    row.set(Field::Submit, &instant(&job["time"]["submission"]));
    row.set(Field::TimelimitRaw, &figure(number(&job["time"]["limit"]).filter(|&limit| limit < NO_VALUE)));
    row.set(Field::ReqCpus, &figure(number(&job["required"]["CPUs"])));
    row.set(Field::Nodes, &figure(number(&job["allocation_nodes"])));
    row.set(Field::AllocTres, &tres(&job["tres"]["allocated"]));
    row.set(Field::ReqTres, &tres(&job["tres"]["requested"]));
    let memory = |key, suffix| Some(format!("{}M{suffix}", number(&job["required"][key]).filter(|&size| size > 0)?));
    row.set(Field::ReqMem, &memory("memory_per_cpu", 'c').or(memory("memory_per_node", 'n')).unwrap_or_default());
    row.set(Field::MaxRss, "");

    let steps = job["steps"].as_array().into_iter().flatten();
    Ok([row]
        .into_iter()
        .chain(steps.filter_map(|step| step_row(step, &id, word(&job["cluster"]))))
        .collect())
}

fn step_row(step: &Value, job_id: &str, cluster: &str) -> Option<Row> {
    let name = match &step["step"]["id"] {
        Value::String(name) => name.rsplit('.').next()?.to_owned(),
        Value::Object(_) => step["step"]["id"]["step_id"].to_string().replace('"', ""),
        number => number.to_string(),
    };
    let mut row = common(step, &format!("{job_id}.{name}"), &step["state"])?;
    row.set(Field::JobName, word(&step["step"]["name"]));
    row.set(Field::Cluster, cluster);
    row.set(Field::NodeList, word(&step["nodes"]["range"]));
    row.set(Field::Nodes, &figure(number(&step["nodes"]["count"])));
    row.set(Field::Tasks, &figure(number(&step["tasks"]["count"])));
    // What a step read in, its memory included, goes by the name of "requested".
    let used = &step["tres"]["requested"];
    row.set(
        Field::MaxRss,
        &figure(entries(&used["max"]).find(|(name, _)| name == "mem").map(|(_, bytes)| bytes)),
    );
    let totals = entries(&used["total"]).map(|(name, count)| match name.as_str() {
        "cpu" => format!("cpu={}", count as f64 / 1000.0),
        _ => format!("{name}={count}"),
    });
    row.set(Field::TresUsage, &totals.collect::<Vec<_>>().join(","));
    Some(row)
}

fn common(record: &Value, id: &str, state: &Value) -> Option<Row> {
    let mut row = Row::default();
    let time = &record["time"];
    // From 23.11 a state is a base and then flags. The database keeps such a flag as REQUEUED with no base.
    let flags = state
        .as_array()
        .into_iter()
        .flatten()
        .skip(1)
        .map(word)
        .filter(|_| word(state) == "PENDING");
    let state = flags.chain([word(state)]).find(|state| State::parse(state).is_some())?;
    row.has_whole_statuses = true;
    let canceller = Some(word(&record["kill_request_user"])).filter(|user| state == "CANCELLED" && !user.is_empty());
    let cpu =
        |kind: &str| Some(number(&time[kind]["seconds"])? as f64 + number(&time[kind]["microseconds"])? as f64 / 1e6);
    row.set(Field::JobId, id);
    row.set(Field::State, &canceller.map_or(state.into(), |user| format!("{state} by {user}")));
    row.set(Field::ExitCode, &exit_code(&record["exit_code"]));
    row.set(Field::Start, &instant(&time["start"]));
    row.set(Field::End, &instant(&time["end"]));
    row.set(Field::ElapsedRaw, &figure(number(&time["elapsed"])));
    row.set(Field::TotalCpu, &figure(cpu("total")));
    Some(row)
}

fn id(job: &Value, raw_id: u64) -> String {
    let parent = |kind: &str| number(&job[kind]["job_id"]).filter(|&id| id > 0);
    let part = |value: &Value| number(value).filter(|&part| part < NO_VALUE);
    match (parent("array"), part(&job["array"]["task_id"]), parent("het").zip(part(&job["het"]["job_offset"]))) {
        (Some(array), Some(task), _) => format!("{array}_{task}"),
        (Some(array), None, _) => format!("{array}_[{}]", task_list(word(&job["array"]["task"]))),
        (_, _, Some((leader, offset))) => format!("{leader}+{offset}"),
        _ => raw_id.to_string(),
    }
}

/// The tasks may be a mask, such as `0x2AA`.
fn task_list(tasks: &str) -> String {
    let Some(mask) = tasks.strip_prefix("0x") else {
        return TaskSet::parse(tasks).unwrap_or_default().to_string();
    };
    let digits = (0u32..).zip(mask.chars().rev().filter_map(|digit| digit.to_digit(16)));
    let members = digits
        .flat_map(|(place, digit)| (0..4).filter(move |bit| digit >> bit & 1 == 1).map(move |bit| place * 4 + bit));
    members.collect::<TaskSet>().to_string()
}

/// Up to 23.02 every exit status is written as 0; the state still tells a failure.
fn exit_code(code: &Value) -> String {
    let signal = number(&code["signal"]["id"]).or(number(&code["signal"]["signal_id"])).unwrap_or(0);
    format!("{}:{signal}", number(&code["return_code"]).unwrap_or(0))
}

/// A plain number, or from 23.02 on `{"set": true, "infinite": false, "number": 7}`.
fn number(value: &Value) -> Option<u64> {
    let whole = |value: &Value| {
        value
            .as_u64()
            .or(value.as_f64().filter(|number| *number >= 0.0).map(|number| number as u64))
    };
    let is_set = value["set"] == true && value["infinite"] != true;
    if is_set { whole(&value["number"]) } else { whole(value) }
}

/// A string, or from 23.11 on a list that starts with it.
fn word(value: &Value) -> &str {
    value.as_str().or(value[0].as_str()).unwrap_or_default()
}

fn figure(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn instant(value: &Value) -> String {
    number(value)
        .filter(|&time| time > 0 && time < NO_VALUE)
        .map_or("None".into(), |time| time.to_string())
}

fn entries(list: &Value) -> impl Iterator<Item = (String, u64)> {
    list.as_array().into_iter().flatten().filter_map(|entry| {
        let name = [word(&entry["type"]), word(&entry["name"])].join("/");
        Some((name.trim_end_matches('/').to_owned(), number(&entry["count"])?))
    })
}

fn tres(list: &Value) -> String {
    entries(list).map(|(name, count)| format!("{name}={count}")).collect::<Vec<_>>().join(",")
}
