//! The real binary, run as a user runs it, with no scheduler and a cleared environment.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod active;
mod advice;
mod cases;
mod causes;
mod config;
mod documents;
mod endings;
mod explain;
mod export;
mod failed_tasks;
mod flags;
mod large;
mod layers;
mod logs;
mod mutation;
mod outputs;
mod pages;
mod pastes;
mod properties;
mod rerun_order;
mod rerun_site;
mod reruns;
mod rotation;
mod same_answer;
mod saved;
mod schedulers;
mod screens;
mod scripted;
mod sites;
mod summary;
mod support;
mod table;
mod time_shift;
mod typing;
mod usage;
