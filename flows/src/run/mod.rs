//! One build over the targets, with the build and the games on this machine.
//!
//! [`RunRequest::prepare`] finds all bad input before any lab is touched. The [`PreparedRun`] then
//! goes to a lab on this machine, or as a [`ServerRun`] to a server.

mod list_name;
mod prepare;
mod record;
mod resume;
mod server;
mod settings;

pub use prepare::{PreparedRun, RunRequest};
pub(crate) use record::{record_plan, store_attachments};
pub use resume::resume;
pub use server::{Part, ServerRun};
pub use settings::PlanSettings;
