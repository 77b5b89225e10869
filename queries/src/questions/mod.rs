//! One folder for each question, with its `.cypher` files, its request, its answer and its text.

pub mod audit;
pub mod callees;
pub mod callers;
pub mod changes;
pub mod check;
pub mod cycles;
pub mod cypher;
pub mod dead_code;
pub mod deps;
pub mod explore;
pub mod hierarchy;
pub mod hotspots;
pub mod impact;
pub mod metrics;
pub mod outline;
pub mod path;
pub mod read;
pub mod refs;
pub mod routes;
pub mod search;
pub mod stats;
pub mod status;

use crate::Registry;

/// The one list from which the command line, MCP and `--format schema` take their questions.
///
/// `check`, `search` and `stats` are missing, and `cypher` and `status` are in one front end only. They need
/// more than a snapshot, such as an exit code or leave to write, so the front ends add them.
pub fn register(to: &mut impl Registry) {
    to.command::<status::StatusRequest>("status");
    to.command_and_tool::<explore::ExploreRequest>("explore");
    to.command_and_tool::<outline::OutlineRequest>("outline");
    to.command_and_tool::<read::ReadRequest>("read");
    to.command::<callers::CallersRequest>("callers");
    to.command::<callees::CalleesRequest>("callees");
    to.command::<refs::RefsRequest>("refs");
    to.command::<hierarchy::ImplsRequest>("impls");
    to.command::<hierarchy::HierarchyRequest>("hierarchy");
    to.command::<deps::DepsRequest>("deps");
    to.command::<path::PathRequest>("path");
    to.command_and_tool::<routes::RoutesRequest>("routes");
    to.command::<impact::ImpactRequest>("impact");
    to.tool::<impact::BlastRadiusRequest>("blast_radius");
    to.command::<changes::ChangesRequest>("changes");
    to.command_and_tool::<cycles::CyclesRequest>("cycles");
    to.command_and_tool::<dead_code::DeadCodeRequest>("dead-code");
    to.command_and_tool::<hotspots::HotspotsRequest>("hotspots");
    to.command_and_tool::<metrics::MetricsRequest>("metrics");
    to.tool::<cypher::CypherRequest>("cypher");
    to.command::<audit::AuditRequest>("audit");
}
