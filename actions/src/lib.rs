//! The commands that write: to the stored evidence, to kg's own folders, or to the user's files.

mod baseline;
mod diff;
mod embed;
mod encoding;
mod evidence;
mod hook;
mod import_coverage;
mod import_scip;
mod input;
mod rename;
mod rewrite;
mod summarise;
mod tune;
mod upkeep;
mod verify;

pub use baseline::save_baseline;
pub use embed::EmbedRequest;
pub use evidence::{ExportEvidenceRequest, Exported, ImportEvidenceRequest, Merged};
pub use hook::{Hooked, Moment, run_hook};
pub use import_coverage::ImportCoverageRequest;
pub use import_scip::{Dropped, ImportScipRequest, Indexed, IndexerWatch, run_indexers};
pub use rename::{RenameRequest, Renamed};
pub use rewrite::{RewriteReply, SearchRequest};
pub use tune::{TuneRequest, Tuned};
pub use upkeep::{Checkup, CleanRequest, Cleaned, DoctorRequest, Projects, ProjectsRequest};
pub use verify::VerifyRequest;
