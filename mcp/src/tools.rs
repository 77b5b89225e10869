//! Which question each tool asks.

use std::sync::Arc;

use kg_queries::{
    BackgroundIndex, BlastRadiusRequest, Cancel, Error, ErrorKind, Format, OutlineRequest,
    Question, ReadRequest, RelationsRequest,
};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::Value;

use crate::arguments;
use crate::schema::{FORMAT, Schema};

pub(crate) fn all() -> Vec<Arc<Tool>> {
    let tools = [
        Tool::of::<kg_queries::ExploreRequest>("explore"),
        Tool::of::<kg_queries::SearchRequest>("search"),
        Tool::of::<OutlineRequest>("outline"),
        Tool::of::<ReadRequest>("read"),
        Tool::of::<RelationsRequest>("relations"),
        Tool::of::<BlastRadiusRequest>("blast_radius"),
        Tool::of::<kg_queries::CyclesRequest>("cycles"),
        Tool::of::<kg_queries::DeadCodeRequest>("dead_code"),
        Tool::of::<kg_queries::HotspotsRequest>("hotspots"),
        Tool::of::<kg_queries::MetricsRequest>("metrics"),
        Tool::of::<kg_queries::cypher::CypherRequest>("cypher"),
        Tool::asking("status", BackgroundIndex::status),
    ];
    tools.into_iter().map(Arc::new).collect()
}

type Ask<Q> = fn(&BackgroundIndex, &Q, Format, &Cancel) -> Result<String, Error>;
type Handler =
    dyn Fn(&BackgroundIndex, Value, Format, &Cancel) -> Result<String, Error> + Send + Sync;

pub(crate) struct Tool {
    pub name: &'static str,
    schema: Schema,
    handler: Box<Handler>,
}

impl Tool {
    /// Takes its description and its arguments from the request type.
    fn of<Q: Question + 'static>(name: &'static str) -> Self {
        Self::asking::<Q>(name, BackgroundIndex::ask)
    }

    fn asking<Q: Question + 'static>(name: &'static str, ask: Ask<Q>) -> Self {
        let handler = move |index: &_, arguments, format, cancel: &_| {
            ask(index, &serde_json::from_value(arguments).map_err(bad_arguments)?, format, cancel)
        };
        Self { name, schema: Schema::of::<Q>(), handler: Box::new(handler) }
    }

    pub fn listing(&self, may_write: bool) -> rmcp::model::Tool {
        let writes = may_write && self.schema.properties.contains_key("write");
        rmcp::model::Tool::new(self.name, self.schema.description.clone(), self.schema.to_json())
            .with_annotations(ToolAnnotations::new().read_only(!writes).open_world(false))
    }

    /// The reply or the error, in `format` unless the arguments name another.
    pub fn call(
        &self,
        index: &BackgroundIndex,
        mut arguments: JsonObject,
        mut format: Format,
        cancel: &Cancel,
    ) -> Result<String, String> {
        if let Some(Ok(asked)) = arguments.get(FORMAT).cloned().map(serde_json::from_value) {
            format = asked;
        }
        let reply = arguments::conform(&mut arguments, &self.schema).and_then(|()| {
            arguments.remove(FORMAT);
            (self.handler)(index, Value::Object(arguments), format, cancel)
        });
        reply.map_err(|error| match format {
            Format::Text | Format::Markdown => format!("error: {error}"),
            Format::Json => error.to_json(),
        })
    }
}

fn bad_arguments(cause: serde_json::Error) -> Error {
    Error::new(ErrorKind::BadRequest, format!("bad arguments: {cause}"))
        .with_advice("the tool's input schema says what it takes")
}
