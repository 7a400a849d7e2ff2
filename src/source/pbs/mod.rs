//! Torque, OpenPBS and PBS Pro.

mod attributes;
mod endings;
mod json;
mod live;
mod log;
mod qstat;
mod resources;

pub use json::attributes as json_attributes;
pub use live::{active, flavour, history};
pub use log::parse as log_record;
pub use qstat::Reader as QstatReader;
