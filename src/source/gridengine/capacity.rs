//! Telling a request that no host can ever meet from one that only has to wait.
//!
//! Grid Engine words the two alike. So each queue instance's capacity is bounded from above, by what it offers
//! now plus what its running jobs hold, and a request is called impossible only if it exceeds every bound.

use std::collections::{BTreeSet, HashMap};

use roxmltree::Node;

use super::qstat::{child, hard_requests, parse_xml};
use super::requests::{count, size, time};
use crate::config::{Config, Program};
use crate::error::Result;
use crate::job::{Job, Reason, Resource, Waiting};
use crate::source::Context;
use crate::source::values::whole;
use crate::text::Text;

pub struct Capacity<'a> {
    config: &'a Config,
    instances: Vec<Node<'a, 'a>>,
    /// The running jobs, by host.
    running: HashMap<&'a str, Vec<Node<'a, 'a>>>,
}

impl<'a> Capacity<'a> {
    pub fn mark_impossible(jobs: &mut [(Node, Job)], cx: Context) {
        let is_unexplained = |job: &Job| {
            job.detail()
                .waiting
                .as_ref()
                .is_some_and(|waiting| matches!(waiting.reason, Reason::Resources | Reason::Other))
        };
        let mut waiting: Vec<_> = jobs.iter_mut().filter(|(_, job)| is_unexplained(job)).collect();
        if !waiting.is_empty()
            && let Err(error) = Self::judge(&mut waiting, cx)
        {
            cx.console.warn(format_args!("could not check whether the waiting jobs can ever start: {error}"));
        }
    }

    fn judge(jobs: &mut [&mut (Node, Job)], cx: Context) -> Result<()> {
        let names: BTreeSet<_> =
            jobs.iter().flat_map(|(node, _)| hard_requests(*node)).map(|(name, _)| name).chain(["slots"]).collect();
        let names = Vec::from_iter(names).join(",");
        let (xml, _) =
            cx.output(cx.command(Program::Qstat).args(["-F", &names, "-r", "-s", "r", "-u", "*", "-xml"]))?;
        let document = parse_xml(&xml)?;
        let instances: Vec<_> = document.descendants().filter(|node| node.has_tag_name("Queue-List")).collect();
        let mut running: HashMap<_, Vec<_>> = HashMap::new();
        for &instance in &instances {
            running
                .entry(host(instance))
                .or_default()
                .extend(instance.children().filter(|node| node.has_tag_name("job_list")));
        }
        let capacity = Capacity { config: cx.config, instances, running };

        let (mut one_host, mut verdicts) = (HashMap::new(), HashMap::new());
        for (node, job) in jobs {
            let on_one_host = job
                .request
                .wording
                .layout
                .clone()
                .is_none_or(|name| *one_host.entry(name).or_insert_with_key(|name| keeps_to_one_host(name, cx)));
            let (requests, slots) = (hard_requests(*node), job.request.cores.unwrap_or(1));
            let verdict = verdicts
                .entry((requests, slots, on_one_host))
                .or_insert_with_key(|(requests, ..)| capacity.obstacle(requests, slots, on_one_host));
            if let Some((resource, request)) = verdict {
                job.set_waiting(Waiting {
                    reason: Reason::Impossible(*resource),
                    given: Some(request.as_str().into()),
                    expected_start: None,
                });
            }
        }
        Ok(())
    }

    /// The first request that leaves no queue instance to run in.
    fn obstacle(&self, requests: &[(&str, &str)], slots: u32, on_one_host: bool) -> Option<(Resource, String)> {
        let mut possible = Some(self.instances.clone()).filter(|instances| !instances.is_empty())?;
        for &(name, value) in requests {
            let resource = self.kind_of(name);
            let is_per_slot = on_one_host && resource == Resource::Memory && self.config.gridengine.memory_per_slot;
            possible.retain(|&instance| self.may_give(instance, name, value, if is_per_slot { slots } else { 1 }));
            if possible.is_empty() {
                let each = if is_per_slot && slots > 1 { format!(" for each of {slots} slots") } else { String::new() };
                return Some((resource, format!("{name}={value}{each}")));
            }
        }
        let sizes = possible.iter().map(|&instance| number(instance, "slots_total").unwrap_or(u32::MAX.into()));
        let most = if on_one_host { sizes.max()? } else { sizes.sum() };
        (u64::from(slots) > most).then(|| (Resource::Cores, format!("{slots} slots, where there are at most {most}")))
    }

    fn kind_of(&self, name: &str) -> Resource {
        let site = &self.config.gridengine;
        let kinds = [
            (&site.time_resources, Resource::Time),
            (&site.memory_resources, Resource::Memory),
            (&site.gpu_resources, Resource::Gpus),
        ];
        kinds
            .into_iter()
            .find(|(names, _)| names.iter().any(|known| known == name))
            .map_or(Resource::Other, |(_, kind)| kind)
    }

    /// Whatever cannot be judged counts as possible.
    fn may_give(&self, instance: Node, name: &str, wanted: &str, slots: u32) -> bool {
        let Some(offer) =
            instance.children().find(|node| node.has_tag_name("resource") && node.attribute("name") == Some(name))
        else {
            // A host that is down reports nothing, and a resource that no host has may be asked for as false.
            return child(instance, "state").is_some_and(|state| state.contains('u')) || count(wanted) == Some(0);
        };
        let amount = |value: &str| match self.kind_of(name) {
            Resource::Time => time(value).map(|seconds| seconds.0),
            Resource::Memory => size(value).map(|bytes| bytes.0),
            Resource::Gpus => count(value).map(u64::from),
            _ => None,
        };
        let offered = offer.text().unwrap_or_default();
        let Some((wanted, offered)) = amount(wanted).zip(amount(offered)) else {
            return name != "arch" || wanted == offered || wanted.contains(['*', '?', '[', '|', '!', '&']);
        };
        let jobs = self.running.get(host(instance)).map_or(&[][..], Vec::as_slice);
        let slots_of = |job: &Node| number(*job, "slots").unwrap_or(1);
        let holds = |job: &Node| {
            Some(amount(hard_requests(*job).iter().find(|(key, _)| *key == name)?.1)?.saturating_mul(slots_of(job)))
        };
        let some_are_hidden = number(instance, "slots_used") > Some(jobs.iter().map(slots_of).sum());
        match offer.attribute("type") {
            Some("qf" | "hf" | "gf") => wanted <= offered,
            // qstat rounds what it prints.
            Some("qc" | "hc") => {
                some_are_hidden
                    || wanted.saturating_mul(slots.into())
                        <= jobs
                            .iter()
                            .filter_map(holds)
                            .fold(offered.saturating_add(offered / 1000), u64::saturating_add)
            }
            _ => true,
        }
    }
}

fn host<'a>(instance: Node<'a, '_>) -> &'a str {
    child(instance, "name").and_then(|name| name.rsplit('@').next()).unwrap_or_default()
}

fn number(node: Node, name: &str) -> Option<u64> {
    child(node, name).and_then(whole::<u32>).map(u64::from)
}

fn keeps_to_one_host(environment: &Text, cx: Context) -> bool {
    cx.output(cx.command(Program::Qconf).args(["-sp", environment]))
        .is_ok_and(|(settings, _)| settings.contains("$pe_slots"))
}
