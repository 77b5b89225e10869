//! Rake: from `Rake::Task["db:seed"]` to the task, and from a task to those that it needs.

use kg_model::SymbolRef;
use kg_model::facts::{Expr, ExprIx};
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, In, Output, Provisions};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "rake",
    families: &["ruby"],
    is_shown_by: |files, _| {
        files
            .iter()
            .any(|it| it.path.extension() == Some("rake") || it.path.file_name() == "Rakefile")
    },
    provide,
    link,
    ..Framework::BLANK
};

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for task in code.symbols() {
        if let Some(name) = name_of(code, task) {
            provisions.add(("rake task", name), task);
        }
    }
}

fn name_of<'w>(code: &Code<'_, 'w>, task: SymbolRef) -> Option<&'w str> {
    code.symbol(task).name.strip_prefix("<task ")?.strip_suffix('>')
}

fn link(code: &mut Code, out: &mut Output) {
    let (file, facts) = (code.file(), code.facts());
    let is_rake_s = |at: ExprIx| {
        matches!(facts.spelled_name(at), Some("Task"))
            && facts.spelled_name(facts.root_of(at)) == Some("Rake")
    };
    for expr in &facts.exprs {
        if let Expr::Apply { base, arguments } = expr
            && let [name] = arguments[..]
            && is_rake_s(*base)
        {
            link_named(code, out, In(file, name));
        }
    }
    for call in code.calls() {
        match (call.name, call.nth(0)) {
            ("invoke_task", Some(name)) => link_named(code, out, name),
            ("task", _) if call.receiver.is_none() => _ = link_prerequisites(code, out, &call),
            _ => {}
        }
    }
}

fn link_named(code: &mut Code, out: &mut Output, name: ExprRef) {
    let text = code.text(name).unwrap_or_default();
    // Arguments follow the name, as in `mail:send[7]`.
    for task in code.provided(("rake task", text.split('[').next().unwrap_or_default())) {
        out.call(code.spot(name), task.symbol);
    }
}

/// `task seed: [:environment, "db:check"] do`. A name is looked up from the task's namespace outwards.
fn link_prerequisites(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let block = code.callable(call.positional().last()?)?;
    let task = code.symbols().find(|&it| code.symbol(it).callables.contains(&block.1))?;
    let own = name_of(code, task)?;
    for (_, needed) in call.keywords() {
        for name in code.texts(needed) {
            let namespaces = own.rmatch_indices(':').map(|(at, _)| &own[..=at]).chain([""]);
            let mut found =
                namespaces.map(|it| code.provided(("rake task", format!("{it}{name}").as_str())));
            for needed in found.find(|it| !it.is_empty()).unwrap_or_default() {
                out.call(code.spot_of(task), needed.symbol);
            }
        }
    }
    Some(())
}
