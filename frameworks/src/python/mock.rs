//! `mock.patch` and pytest's `monkeypatch`, which name what they replace in a string.

use kg_model::ReferenceKind;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Call, Code, Framework, Output};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "mock",
    families: &["python"],
    packages: &["unittest.mock", "mock", "pytest", "pytest_mock"],
    link,
    ..Framework::BLANK
};

fn link(code: &mut Code, out: &mut Output) {
    let facts = code.facts();
    for call in code.calls() {
        let receiver = call.receiver.and_then(|it| facts.spelled_name(it.1));
        match (receiver, call.name) {
            (_, "patch") | (Some("patch"), "dict") => dotted_path(code, out, &call),
            (Some("patch"), "multiple") => keywords(code, out, &call),
            (Some("patch"), "object") | (Some(_), "spy") => attribute(code, out, &call),
            (Some(_), "setattr" | "delattr") => {
                dotted_path(code, out, &call).or_else(|| attribute(code, out, &call))
            }
            _ => None,
        };
    }
}

/// `patch("shop.mail.send")`. Each symbol along the path is used, as it would be in code.
fn dotted_path(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let given = call.argument(0, "target")?;
    let is_dotted = |text: &String| {
        text.contains('.') && text.chars().all(|it| it.is_alphanumeric() || "_.".contains(it))
    };
    let path = code.text(given).filter(|it| is_dotted(it) && !it.starts_with('.'))?;
    let is_written_here = matches!(code.expr(given), Expr::Text { .. });
    let ends = path.match_indices('.').map(|it| it.0).chain([path.len()]);
    for (dot, end) in ends.clone().zip(ends.skip(1)) {
        if let Some(symbol) = code.symbol_named(&path[..end])
            && code.parent(symbol).is_some()
        {
            let shift = if is_written_here { path[..=dot].chars().count() } else { 0 };
            out.reference(code.spot(given).shifted(shift), symbol, ReferenceKind::Value);
        }
    }
    Some(())
}

/// `patch.multiple("shop.mail", send=…)`.
fn keywords(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    dotted_path(code, out, call);
    let target = call.argument(0, "target")?;
    let holder =
        code.text(target).and_then(|it| code.symbol_named(&it)).or_else(|| code.target(target))?;
    for (name, keyword) in call.keywords() {
        if let Some(member) = code.member_of(holder, name) {
            out.reference(code.spot(keyword), member, ReferenceKind::Value);
        }
    }
    Some(())
}

/// `patch.object(Mailer, "send")`.
fn attribute(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let (holder, name) =
        (call.argument(0, "target")?, call.argument(1, "attribute").or(call.keyword("name"))?);
    let (holder, text) = (code.type_of(holder), code.text(name)?);
    let member = code.member(&holder, &text).0?;
    out.reference(code.spot(name), member, ReferenceKind::Value);
    Some(())
}
