//! Where logs and spans go: standard error, a file, and an OpenTelemetry collector if the user names one.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use kg_queries::{Remote, with_route};
use kg_reply::{Error, ErrorKind};
use opentelemetry::trace::TracerProvider;
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Metadata;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

const LEVEL_VARIABLE: &str = "KG_LOG";
const TRACES_ROUTE: &str = "/v1/traces";
/// A collector that is down holds up the exit this long.
const EXPORT_TIMEOUT: Duration = Duration::from_secs(3);

/// Sends the last spans when it is dropped.
pub struct Logging(Option<SdkTracerProvider>);

#[derive(Debug)]
struct Collector(Remote);

pub fn start(log_file: Option<&Path>, otlp_endpoint: Option<&str>) -> anyhow::Result<Logging> {
    let setting = std::env::var(LEVEL_VARIABLE).ok().filter(|setting| !setting.is_empty());
    let asked = setting.as_deref().map(str::parse::<LevelFilter>).transpose();
    let level = *asked.as_ref().unwrap_or(&None);
    let terminal = level
        .filter(|&it| log_file.is_none() || it < LevelFilter::WARN)
        .unwrap_or(LevelFilter::WARN);
    let terminal =
        fmt::layer().with_writer(io::stderr).log_internal_errors(false).with_filter(terminal);
    let file = log_file.map(open).transpose()?.map(|file| {
        let own = Targets::new()
            .with_default(LevelFilter::WARN)
            .with_target("kg", level.unwrap_or(LevelFilter::INFO));
        fmt::layer()
            .with_writer(file)
            .with_span_events(FmtSpan::CLOSE)
            .log_internal_errors(false)
            .with_filter(own)
    });
    let provider = otlp_endpoint.map(provider).transpose()?;
    // Events may quote paths and queries. Spans hold only names of phases and tools.
    let is_own_span = |it: &Metadata| it.is_span() && it.target().starts_with("kg");
    let spans = (provider.as_ref()).map(|it| {
        tracing_opentelemetry::layer()
            .with_tracer(it.tracer("kg"))
            .with_filter(filter_fn(is_own_span))
    });
    tracing_subscriber::registry().with(terminal).with(file).with(spans).init();
    if asked.is_err() {
        tracing::warn!("{LEVEL_VARIABLE} must be off, error, warn, info, debug or trace");
    }
    Ok(Logging(provider))
}

fn open(path: &Path) -> Result<File, Error> {
    File::options().append(true).create(true).open(path).map_err(|cause| {
        Error::new(ErrorKind::Failed, format!("cannot write the log {}: {cause}", path.display()))
            .with_advice("name a file in a folder that exists")
    })
}

fn provider(endpoint: &str) -> anyhow::Result<SdkTracerProvider> {
    let url = with_route(endpoint, TRACES_ROUTE);
    let remote = Remote::new(url.clone(), true, EXPORT_TIMEOUT).map_err(|error| {
        Error::new(ErrorKind::BadRequest, error.message)
            .with_advice("name an OTLP/HTTP collector, as in http://127.0.0.1:4318")
    })?;
    let exporter = SpanExporter::builder()
        .with_http()
        .with_http_client(Collector(remote))
        .with_endpoint(url)
        .build()?;
    let resource = Resource::builder().with_service_name("kg").build();
    Ok(SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource).build())
}

#[async_trait::async_trait]
impl HttpClient for Collector {
    /// It blocks, on the exporter's own thread.
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (head, body) = request.into_parts();
        Ok(self.0.send(Request::from_parts(head, &body))?.map(Bytes::from))
    }
}

impl Drop for Logging {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.take().map(|it| it.force_flush().and(it.shutdown())) {
            tracing::warn!("the spans were not exported: {error}; check the OTLP endpoint");
        }
    }
}
