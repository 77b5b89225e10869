//! Looks after kg's own folders and tools. None of them needs an index.

mod clean;
mod doctor;
mod projects;

pub use clean::{CleanRequest, Cleaned};
pub use doctor::{Checkup, DoctorRequest};
pub use projects::{Projects, ProjectsRequest};

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
