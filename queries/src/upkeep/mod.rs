//! Questions about kg's own state. None of them needs an index.

mod clean;
mod doctor;
mod projects;

pub use clean::CleanRequest;
pub use doctor::DoctorRequest;
pub use projects::ProjectsRequest;

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
