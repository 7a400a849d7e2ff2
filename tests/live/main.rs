//! jobstats on real schedulers and in real shells. `.ci/run` installs and starts what these need.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod browser;
mod causes;
mod check_and_wait;
mod closed_loop;
mod gridengine;
mod lab;
mod pages;
mod recipes;
mod reruns;
mod shells;
mod slurm;
mod workflows;
