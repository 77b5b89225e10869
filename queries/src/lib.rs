//! Defines every question once: its Cypher, request, answer and text.
//!
//! A request implements [`Question`], and what it finds implements [`Answer`]. [`Context::ask`]
//! turns the one into a bounded page of the other. An [`Index`] or a [`BackgroundIndex`] supplies
//! the graph.

mod audit;
mod blind_spots;
mod calls;
mod changes;
mod check;
mod confidence;
mod context;
mod cycles;
pub mod cypher;
mod dead_code;
mod dependencies;
mod diff;
mod embed;
mod error;
mod evidence;
mod excerpt;
mod explain;
mod explore;
mod findings;
mod history;
mod hotspots;
mod impact;
mod import_scip;
mod index;
mod listing;
mod live;
mod metrics;
mod outcome;
mod outline;
mod outside_callers;
mod question;
mod ranking;
mod read;
mod relations;
mod reply;
mod scope;
mod search;
mod serving;
mod shipped;
mod site;
mod status;
mod summarise;
mod symbol;
mod tables;
mod target;
mod tests_to_run;
mod unexplained;
mod upkeep;
mod usage;

pub use audit::AuditRequest;
pub use calls::{CalleesRequest, CallersRequest};
pub use changes::ChangesRequest;
pub use check::CheckRequest;
pub use context::Context;
pub use cycles::CyclesRequest;
pub use dead_code::DeadCodeRequest;
pub use embed::EmbedRequest;
pub use error::{Error, ErrorKind};
pub use evidence::{ExportEvidenceRequest, ImportEvidenceRequest};
pub use explore::ExploreRequest;
pub use hotspots::HotspotsRequest;
pub use impact::{BlastRadiusRequest, ImpactRequest};
pub use import_scip::{Dropped, ImportScipRequest, IndexerWatch};
pub use index::{Index, describe_progress, http_token_file, user_settings};
pub use kg_graph::Cancel;
pub use kg_project::config::Settings;
pub use kg_project::{Options, Progress, decode, root_around, secrets, writer};
pub use kg_search::semantic::{Remote, with_route};
pub use live::{Focus, HoverRequest, LspOptions, VerifyProgress, VerifyRequest, WarmServers};
pub use metrics::MetricsRequest;
pub use outcome::{Coverage, Found, Outcome, Verdict};
pub use outline::OutlineRequest;
pub use question::{Answer, Question};
pub use read::ReadRequest;
pub use relations::{
    DepsRequest, HierarchyRequest, ImplsRequest, PathRequest, RefsRequest, RelationsRequest,
};
use reply::Audience;
pub use reply::{Bounds, Fields, Format, Picture, Typed, csv_text, printable, show};
pub use search::{RewriteReply, SearchRequest};
pub use serving::{
    BackgroundIndex, BatchRequest, Checkouts, IndexRequest, Journal, Pool, RecapRequest,
};
pub use shipped::{SHIPPED, ShippedQuery};
pub use status::{StatusRequest, Stopped};
pub use tables::{Part, Tables};
pub use upkeep::{CleanRequest, DoctorRequest, ProjectsRequest};
pub use usage::StatsRequest;
