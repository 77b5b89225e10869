//! Which question each tool asks.

use kg_actions::{RenameRequest, SearchRequest};
use kg_queries::questions::status::StatusRequest;
use kg_queries::{Cancel, Question, Registry, questions};
use kg_reply::{Error, ErrorKind, Format};
use kg_service::{
    BackgroundIndex, BatchRequest, Checkouts, IndexRequest, Journal, RecapRequest, RelationsRequest,
};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::schema::Schema;
use crate::{Offer, arguments};

pub(crate) const PROJECT: &str = "project";
const WITH: &str = "with";
const FORMAT: &str = "format";
/// These are listed first, since an agent should try them first.
const FIRST: [&str; 5] = ["explore", "search", "outline", "read", "relations"];
/// These tools are about other calls, so they cannot be in a batch and are not listed in a recap.
const ABOUT_CALLS: [&str; 3] = ["batch", "recap", "index"];

pub(crate) struct Tools {
    tools: Vec<Tool>,
    may_write: bool,
}

pub(crate) struct Tool {
    name: String,
    schema: Schema,
    draws: bool,
    crosses: bool,
    handler: Box<Handler>,
}

type Handler = dyn Fn(Call, Value) -> Result<String, Error> + Send + Sync;

/// All that a tool needs besides its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub tools: &'a Tools,
    pub index: &'a BackgroundIndex,
    pub checkouts: &'a Checkouts,
    /// The other checkouts that the call names.
    pub with: &'a [String],
    pub journal: &'a Journal,
    pub format: Format,
    pub cancel: &'a Cancel,
}

/// Every tool, as a client is told of it.
pub fn listing() -> Value {
    json!(Tools::new(Offer { all_tools: true, ..Offer::default() }, false).listing())
}

impl Tools {
    pub fn new(Offer { all_tools, may_write, .. }: Offer, has_projects: bool) -> Self {
        let mut all = Self { tools: Vec::new(), may_write };
        questions::register(&mut all);
        all.tool::<SearchRequest>("search");
        all.tool::<RenameRequest>("rename");
        let tools = &mut all.tools;
        tools.extend([
            Tool::new("relations", |call, it: RelationsRequest| {
                call.ask(&it.served_by(call.index))
            })
            .asking::<RelationsRequest>(),
            Tool::new("status", |call, it: StatusRequest| {
                call.index.status(&it, call.format, call.cancel)
            }),
        ]);
        tools.sort_by_key(|tool| FIRST.iter().take_while(|&&name| name != tool.name).count());
        if all_tools {
            tools.extend([
                Tool::new("batch", batch),
                Tool::new("recap", |call, it: RecapRequest| {
                    call.ask(&call.journal.fill(call.index, it))
                }),
                Tool::new("index", |call, it: IndexRequest| {
                    call.index.index(&it, call.format, call.cancel)
                }),
            ]);
        }
        for Tool { schema, draws, crosses, .. } in tools {
            let pictures = draws.then_some(["mermaid", "dot"]);
            let formats = ["text", "json"].into_iter().chain(pictures.into_iter().flatten());
            schema.add(FORMAT, json!({"type": "string", "enum": Vec::from_iter(formats)}));
            if has_projects {
                schema.add(PROJECT, json!({"type": "string"}));
            }
            if has_projects && *crosses {
                schema.add(WITH, json!({"type": "array", "items": {"type": "string"}}));
            }
        }
        all
    }

    pub fn listing(&self) -> Vec<rmcp::model::Tool> {
        let listed = |Tool { name, schema, .. }: &Tool| {
            let writes =
                self.may_write && (schema.properties.contains_key("write") || name == "batch");
            rmcp::model::Tool::new(name.clone(), schema.description.clone(), schema.to_json())
                .with_annotations(ToolAnnotations::new().read_only(!writes).open_world(false))
        };
        self.tools.iter().map(listed).collect()
    }

    pub fn find(&self, name: &str) -> Result<&Tool, Error> {
        self.tools.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.name.as_str()).collect();
            let message = format!("there is no tool `{name}`; the tools are {}", names.join(", "));
            Error::new(ErrorKind::BadRequest, message)
        })
    }
}

impl Registry for Tools {
    fn tool<Q: Question>(&mut self, name: &str) {
        let tool = Tool::new(name, |call, question: Q| call.ask(&question));
        self.tools.push(tool.asking::<Q>());
    }
}

impl Tool {
    fn asking<Q: Question>(self) -> Self {
        Self { draws: Q::HAS_PICTURE, crosses: Q::CROSSES, ..self }
    }

    /// Takes its description and its arguments from the request type.
    fn new<R: DeserializeOwned + JsonSchema + 'static>(
        name: &str,
        run: fn(Call, R) -> Result<String, Error>,
    ) -> Self {
        let handler = move |call: Call, arguments| {
            run(call, serde_json::from_value(arguments).map_err(bad_arguments)?)
        };
        Self {
            name: name.to_owned(),
            schema: Schema::of::<R>(),
            draws: false,
            crosses: false,
            handler: Box::new(handler),
        }
    }
}

impl Call<'_> {
    pub fn format_of(arguments: &JsonObject, default: Format) -> Format {
        arguments
            .get(FORMAT)
            .and_then(|it| serde_json::from_value(it.clone()).ok())
            .unwrap_or(default)
    }

    /// The reply or the error, in this call's format unless the arguments name another.
    pub fn run(self, name: &str, mut arguments: JsonObject) -> Result<String, String> {
        let format = Self::format_of(&arguments, self.format);
        let reply = self.tools.find(name).and_then(|tool| {
            arguments::conform(&mut arguments, &tool.schema)?;
            let with = arguments.shift_remove(WITH).map(serde_json::from_value::<Vec<String>>);
            let with = &with.transpose().map_err(bad_arguments)?.unwrap_or_default();
            arguments.retain(|name, _| name != FORMAT && name != PROJECT);
            let reply =
                (tool.handler)(Call { format, with, ..self }, Value::Object(arguments.clone()))?;
            if !ABOUT_CALLS.contains(&name) {
                self.journal.note(self.index, name, &arguments);
            }
            Ok(reply)
        });
        reply.map_err(|error| failure(&error, format))
    }

    fn ask(self, question: &impl Question) -> Result<String, Error> {
        match self.with {
            [] => self.index.ask(question, self.format, self.cancel),
            names => self.index.ask_across(
                question,
                self.checkouts.each(names),
                self.format,
                self.cancel,
            ),
        }
    }
}

pub(crate) fn failure(error: &Error, format: Format) -> String {
    if format == Format::Json { error.to_json() } else { format!("error: {error}") }
}

fn batch(call: Call, request: BatchRequest) -> Result<String, Error> {
    request.run(call.index, call.format, |tool, arguments| {
        let refusal = match arguments.contains_key(PROJECT) {
            true => "the calls of a batch share its `project`".to_owned(),
            false if ABOUT_CALLS.contains(&tool) => format!("a batch cannot hold `{tool}`"),
            false => return call.run(tool, arguments),
        };
        Err(failure(
            &Error::new(ErrorKind::BadRequest, refusal).with_advice("make that a call of its own"),
            call.format,
        ))
    })
}

fn bad_arguments(cause: serde_json::Error) -> Error {
    Error::new(ErrorKind::BadRequest, format!("bad arguments: {cause}"))
        .with_advice("the tool's input schema says what it takes")
}
