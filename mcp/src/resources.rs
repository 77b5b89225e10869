//! What a client can read without a tool: the graph's schema, and which process this is.

use std::time::SystemTime;

use kg_service::Checkouts;
use rmcp::model::{Resource, ResourceContents};
use serde_json::json;

const SCHEMA: &str = "kg://schema";
const IDENTITY: &str = "kg://identity";

/// Lets a client tell a restarted or upgraded server from the one that it knew.
pub(crate) struct Identity {
    started_at: u64,
    instance: String,
}

impl Identity {
    pub fn new() -> Self {
        let started_at = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        Self { started_at, instance: uuid::Uuid::new_v4().to_string() }
    }
}

pub(crate) fn list() -> Vec<Resource> {
    vec![
        Resource::new(SCHEMA, "schema")
            .with_description("The graph's nodes, edges and properties, for `cypher`")
            .with_mime_type("text/plain"),
        Resource::new(IDENTITY, "identity")
            .with_description("This server's version, pid, start time and instance id")
            .with_mime_type("application/json"),
    ]
}

pub(crate) fn read(
    uri: &str,
    identity: &Identity,
    checkouts: &Checkouts,
) -> Option<ResourceContents> {
    let mime_type = list().into_iter().find(|resource| resource.uri == uri)?.mime_type?;
    let text = if uri == SCHEMA {
        kg_queries::questions::cypher::schema::describe()
    } else {
        let mut about = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "pid": std::process::id(),
            "started_at": identity.started_at,
            "instance": identity.instance,
        });
        if let Checkouts::Many(pool) = checkouts {
            (about["projects"], about["open_projects"]) =
                (json!(pool.names()), json!(pool.open_names()));
        }
        about.to_string()
    };
    Some(ResourceContents::text(text, uri).with_mime_type(mime_type))
}
