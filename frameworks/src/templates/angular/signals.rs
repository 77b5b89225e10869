//! The types that pass through Angular's injection, its signals and its pipes.

use kg_model::facts::Projection;
use kg_resolvers::framework::{Call, Code, Type, lists};

const SIGNALS: &str = "Signal WritableSignal InputSignal InputSignalWithTransform ModelSignal";
const STREAMS: &str = "Observable *Subject Promise EventEmitter";

/// `inject(Cart)` gives a `Cart`, and `input<Cart>()` a signal of one.
pub(super) fn made_by(code: &mut Code, call: &Call) -> Option<Type> {
    let is_required = call.name == "required";
    if !is_required
        && !matches!(call.name, "inject" | "signal" | "input" | "model" | "computed" | "viewChild")
    {
        return None;
    }
    let path = code.import_path(if is_required { call.receiver? } else { call.callee })?;
    let function = path.strip_prefix("@angular/core.")?;
    let held = match call.type_arguments().next() {
        Some(written) => code.spelled_type(written),
        None => {
            let argument = code.type_of(call.nth(0)?);
            match function {
                "inject" | "viewChild" => {
                    Type::instance_of(code.class_of(&argument).filter(|_| argument.is_class())?)
                }
                "computed" => code.result_of(&argument),
                _ => argument,
            }
        }
    };
    Some(if function == "inject" { held } else { code.outside_type("Signal", [held]) })
}

/// A signal is read by calling it.
pub(super) fn read(code: &mut Code, callee: &Type) -> Type {
    held_by(code, callee, SIGNALS).unwrap_or_else(|| code.result_of(callee))
}

pub(super) fn pipe(code: &mut Code, input: &Type, name: &str) -> Type {
    match name {
        "async" => {
            held_by(code, input, STREAMS).unwrap_or_else(|| code.project(input, Projection::Await))
        }
        "slice" => input.clone(),
        _ => Type::UNKNOWN,
    }
}

fn held_by(code: &Code, container: &Type, names: &str) -> Option<Type> {
    code.outside_class_of(container).filter(|it| lists(names, it))?;
    container.arguments().into_iter().next()
}
