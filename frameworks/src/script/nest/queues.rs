//! The queues of Bull and BullMQ, from `queue.add(…)` to the processor.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Provided, Provisions};

use super::decorators::{key_of, of_field, written};

/// What Bull calls a job without a name.
const UNNAMED: &str = "__default__";
/// The name under which a processor takes every job.
const EVERY_JOB: &str = "*";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for processor in written(code, "Processor") {
        let Some(queue) = processor.call.nth(0).and_then(|it| name_in(code, it)) else { continue };
        let mut add = |method: SymbolRef, job: &str| {
            provisions
                .add(("nest processor", &queue), Provided { text: job.into(), ..method.into() });
        };
        for method in code.children(processor.on) {
            if let Some(process) = code.annotation(method, "Process") {
                let job = process.call.nth(0).and_then(|it| name_in(code, it));
                add(method, job.as_deref().unwrap_or(UNNAMED));
            }
        }
        if code.derives_from(processor.on, "WorkerHost")
            && let Some(method) = code.member_of(processor.on, "process")
        {
            add(method, EVERY_JOB);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in
        code.calls().filter(|it| matches!(it.name, "add" | "addBulk" | "upsertJobScheduler"))
    {
        let Some(queue) = queue_of(code, &call) else { continue };
        let (all, job) = (code.provided(("nest processor", &queue)), job_of(code, &call));
        let named = all.iter().filter(|it| job.as_ref().is_none_or(|job| it.text == *job));
        let mut processors = Vec::from_iter(named);
        if processors.is_empty() {
            processors.extend(all.iter().filter(|it| it.text == EVERY_JOB));
        }
        let is_sure = job.is_some() || processors.len() == 1;
        for processor in processors {
            out.edge(code.spot(call.at), processor.symbol, EdgeKind::Calls, is_sure);
        }
    }
}

fn queue_of(code: &mut Code, call: &Call) -> Option<String> {
    let field = code.target(call.receiver?)?;
    let name = of_field(code, field, "InjectQueue")?.nth(0)?;
    key_of(code, name)
}

/// `None` if the name of the job is not known.
fn job_of(code: &mut Code, call: &Call) -> Option<String> {
    let first = call.nth(0).filter(|_| call.name == "add")?;
    let value = code.follow(first);
    let is_data = matches!(code.expr(value), Expr::Object(_)) || call.nth(1).is_none();
    code.text(first).or_else(|| is_data.then(|| UNNAMED.to_owned()))
}

/// The name in `"mail"` or in `{ name: "mail" }`.
fn name_in(code: &mut Code, at: ExprRef) -> Option<String> {
    let value = code.follow(at);
    let name = match code.expr(value) {
        Expr::Object(_) => code.property(value, "name")?,
        _ => at,
    };
    key_of(code, name)
}
