//! Telling a request that no host can ever meet from one that only has to wait.
//!
//! Grid Engine words the two alike. So each queue instance's capacity is bounded from above, by what it offers
//! now plus what its running jobs hold, and a request is called impossible only if it exceeds every bound.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use roxmltree::{Document, Node};

use super::requests::{count, size, time};
use super::settings::Settings;
use super::xml::{self, hard_requests};
use crate::error::Result;
use crate::input::Context;
use crate::model::{Attempt, MemoryLimit, QueueLimit, QueueLimits, Reason, Resource, Scope, Waiting};
use crate::text::Text;
use crate::units::{Bytes, Seconds};

/// The states of a queue instance that is disabled, unreachable or in error.
const OUT_OF_SERVICE: [char; 3] = ['d', 'u', 'E'];

type Listed<'a> = (Node<'a, 'a>, Attempt);

pub fn mark_impossible(jobs: &mut [Listed], settings: &Settings, cx: Context) {
    let is_unexplained = |job: &Attempt| {
        job.detail()
            .waiting
            .as_ref()
            .is_some_and(|waiting| matches!(waiting.reason, Reason::Resources | Reason::Other))
    };
    let waiting: Vec<_> = jobs.iter_mut().filter(|(_, job)| is_unexplained(job)).collect();
    if !waiting.is_empty()
        && let Err(error) = judge(waiting, settings, cx)
    {
        cx.console
            .warn(format_args!("could not check whether the waiting jobs can ever start: {error}"));
    }
}

fn judge(jobs: Vec<&mut Listed>, settings: &Settings, cx: Context) -> Result<()> {
    let requested = jobs.iter().flat_map(|(node, _)| hard_requests(*node)).map(|(name, _)| name);
    let names = Vec::from_iter(requested.chain(["slots"]).collect::<BTreeSet<_>>()).join(",");
    let text = xml::ask(&["-F", &names, "-r", "-s", "r", "-u", "*", "-xml"], cx)?;
    let document = xml::parse(&text)?;
    let capacity = Capacity::of(&document, settings, cx);

    let mut environments = HashMap::new();
    let mut obstacles = HashMap::new();
    for (node, job) in jobs {
        let on_one_host = match job.request.syntax.layout.clone() {
            Some(name) => *environments.entry(name).or_insert_with_key(|name| keeps_to_one_host(name, cx)),
            None => true,
        };
        let slots = job.request.cores.unwrap_or(1);
        let obstacle = obstacles
            .entry((hard_requests(*node), slots, on_one_host))
            .or_insert_with_key(|(requests, ..)| capacity.obstacle(requests, slots, on_one_host));
        if let Some((resource, request)) = obstacle {
            job.set_waiting(Waiting::new(Reason::Impossible(*resource), Some(request)));
        }
    }
    Ok(())
}

/// For each queue, the most that any of its hosts allows.
pub fn limits(settings: &Settings, cx: Context) -> Result<QueueLimits> {
    // Naming a resource that the site lacks is an error, so all are asked for.
    let text = xml::ask(&["-F", "-r", "-s", "r", "-u", "*", "-xml"], cx)?;
    let document = xml::parse(&text)?;
    let capacity = Capacity::of(&document, settings, cx);
    let mut instances: BTreeMap<Text, Vec<Node>> = BTreeMap::new();
    for &instance in &capacity.instances {
        let queue = xml::text(instance, "name").and_then(|name| name.split('@').next());
        instances.entry(queue.unwrap_or_default().into()).or_default().push(instance);
    }
    let most = |instances: &[_], name: &Text| {
        let of_each = instances.iter().map(|&instance| Some((capacity.most(instance, name)?, instance)));
        of_each.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|(most, _)| *most)
    };
    let memory = |instances: &[_], name: &Text| {
        let (most, instance) = most(instances, name)?;
        let scope = if offer(instance, name).is_some_and(is_consumable) {
            Scope::Node
        } else {
            Scope::Slot
        };
        Some(MemoryLimit { most: Bytes(most), scope, resource: Some(name.clone()) })
    };
    let limit = |instances: &[_]| QueueLimit {
        time: settings
            .time_resources
            .iter()
            .find_map(|name| most(instances, name))
            .map(|(most, _)| Seconds(most)),
        memory: settings.memory_resources.iter().filter_map(|name| memory(instances, name)).collect(),
        is_closed: instances
            .iter()
            .all(|&instance| xml::text(instance, "state").is_some_and(|state| state.contains(OUT_OF_SERVICE))),
        ..QueueLimit::default()
    };
    Ok(instances.into_iter().map(|(queue, instances)| (queue, limit(&instances))).collect())
}

fn keeps_to_one_host(environment: &Text, cx: Context) -> bool {
    xml::run("qconf", &["-sp", environment], cx).is_ok_and(|(settings, _)| settings.contains("$pe_slots"))
}

struct Capacity<'a> {
    settings: &'a Settings,
    cx: Context<'a>,
    instances: Vec<Node<'a, 'a>>,
    running_by_host: HashMap<&'a str, Vec<Node<'a, 'a>>>,
}

impl<'a> Capacity<'a> {
    fn of(document: &'a Document<'a>, settings: &'a Settings, cx: Context<'a>) -> Self {
        let instances: Vec<_> = document.descendants().filter(|node| node.has_tag_name("Queue-List")).collect();
        let mut running_by_host: HashMap<_, Vec<_>> = HashMap::new();
        for &instance in &instances {
            running_by_host
                .entry(host(instance))
                .or_default()
                .extend(xml::children(instance, "job_list"));
        }
        Self { settings, cx, instances, running_by_host }
    }

    /// The first request that leaves no queue instance to run in.
    fn obstacle(&self, requests: &[(&str, &str)], slots: u32, on_one_host: bool) -> Option<(Resource, String)> {
        if self.instances.is_empty() {
            return None;
        }
        let mut possible = self.instances.clone();
        for &(name, value) in requests {
            let resource = self.kind_of(name);
            let is_per_slot = on_one_host
                && slots > 1
                && resource == Resource::Memory
                && self.settings.is_for_each_slot(name, self.cx);
            let copies = if is_per_slot { slots } else { 1 };
            let most = possible.iter().filter_map(|&instance| self.most(instance, name)).max();
            possible.retain(|&instance| self.may_give(instance, name, value, copies));
            if possible.is_empty() {
                let each = if copies > 1 { format!(" for each of {slots} slots") } else { String::new() };
                let limit =
                    most.map_or(String::new(), |most| format!(", where the most is {}", written(resource, most)));
                // qstat gives a time in seconds.
                let as_time = if resource == Resource::Time {
                    time(value).map(Seconds::as_request)
                } else {
                    None
                };
                return Some((resource, format!("{name}={}{each}{limit}", as_time.as_deref().unwrap_or(value))));
            }
        }
        let sizes = possible
            .iter()
            .map(|&instance| u64::from(xml::number(instance, "slots_total").unwrap_or(u32::MAX)));
        let most = if on_one_host { sizes.max()? } else { sizes.sum() };
        (u64::from(slots) > most).then(|| (Resource::Cores, format!("{slots} slots, where there are at most {most}")))
    }

    fn kind_of(&self, name: &str) -> Resource {
        let is_among = |names: &[Text]| names.iter().any(|known| known == name);
        if is_among(&self.settings.time_resources) {
            Resource::Time
        } else if is_among(&self.settings.memory_resources) {
            Resource::Memory
        } else if is_among(&self.settings.gpu_resources) {
            Resource::Gpus
        } else {
            Resource::Other
        }
    }

    fn amount(&self, name: &str, value: &str) -> Option<u64> {
        match self.kind_of(name) {
            Resource::Time => time(value).map(|seconds| seconds.0),
            Resource::Memory => size(value).map(|bytes| bytes.0),
            Resource::Gpus => count(value).map(u64::from),
            _ => None,
        }
    }

    /// Whatever cannot be judged counts as possible.
    fn may_give(&self, instance: Node<'a, 'a>, name: &str, wanted: &str, copies: u32) -> bool {
        let Some(offer) = offer(instance, name) else {
            // A host that is down reports nothing, and a resource that no host has may be asked for as false.
            let is_down = xml::text(instance, "state").is_some_and(|state| state.contains('u'));
            return is_down || count(wanted) == Some(0);
        };
        let offered = offer.text().unwrap_or_default();
        let Some(wanted) = self.amount(name, offered).and(self.amount(name, wanted)) else {
            return name != "arch" || wanted == offered || wanted.contains(['*', '?', '[', '|', '!', '&']);
        };
        // qstat rounds what it prints of a consumable.
        let fits = |most: u64| {
            if is_consumable(offer) {
                wanted.saturating_mul(copies.into()) <= most.saturating_add(most / 1000)
            } else {
                wanted <= most
            }
        };
        self.most(instance, name).is_none_or(fits)
    }

    /// What a queue instance could give with all its running jobs gone.
    fn most(&self, instance: Node<'a, 'a>, name: &str) -> Option<u64> {
        let offer = offer(instance, name)?;
        let offered = self.amount(name, offer.text()?)?;
        match offer.attribute("type")? {
            "qf" | "hf" | "gf" => Some(offered),
            "qc" | "hc" => Some(offered.saturating_add(self.held(instance, name)?)),
            _ => None,
        }
    }

    /// How much of a consumable the host's running jobs hold. `None` if some of them are hidden from us.
    fn held(&self, instance: Node<'a, 'a>, name: &str) -> Option<u64> {
        let mut slots_seen = 0u64;
        let mut held = 0u64;
        for &job in self.running_by_host.get(host(instance)).into_iter().flatten() {
            let slots = u64::from(xml::number(job, "slots").unwrap_or(1));
            let request = hard_requests(job).into_iter().find(|(key, _)| *key == name);
            let each = request.and_then(|(_, value)| self.amount(name, value));
            slots_seen += slots;
            held = held.saturating_add(each.unwrap_or(0).saturating_mul(slots));
        }
        let some_are_hidden = xml::number(instance, "slots_used").is_some_and(|used| u64::from(used) > slots_seen);
        (!some_are_hidden).then_some(held)
    }
}

fn offer<'a>(instance: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    xml::children(instance, "resource").find(|node| node.attribute("name") == Some(name))
}

fn is_consumable(offer: Node) -> bool {
    offer.attribute("type").is_some_and(|kind| kind.ends_with('c'))
}

fn host<'a>(instance: Node<'a, 'a>) -> &'a str {
    xml::text(instance, "name").and_then(|name| name.rsplit('@').next()).unwrap_or_default()
}

fn written(resource: Resource, amount: u64) -> String {
    match resource {
        Resource::Time => Seconds(amount).as_request(),
        Resource::Memory => Bytes(amount).as_request(),
        _ => amount.to_string(),
    }
}
