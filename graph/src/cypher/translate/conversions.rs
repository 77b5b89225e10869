//! Translates `toString()`, `toInteger()` and the like. A plain `CAST` will not do: it rounds
//! numbers, writes `True` for true, and fails on bad text.

use super::Translated;
use super::value::{Type, Value};

const DECIMAL: &str = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?";
const WHOLE: &str = "[+-]?[0-9]{1,18}";
const SCALARS: &[Type] = &[Type::Text, Type::Float, Type::Integer, Type::Bool, Type::Time];

pub(super) fn to_text(value: Value) -> Translated<Value> {
    let value = value.expect(SCALARS, "toString()")?;
    let through = |function, value: &Value| Value::call(function, &[value], Type::Unknown);
    Ok(match value.ty {
        Type::Null => value,
        // `to_json` gives the shortest digits that read back as the same number.
        Type::Float => through("to_json", &value).cast(Type::Text),
        Type::Bool => Value::call("lower", &[&value.cast(Type::Text)], Type::Text),
        Type::Time => {
            let [space, t, z] = [" ", "T", "Z"].map(Value::string);
            let text = value.cast(Type::Text);
            Value::call("regexp_replace", &[&text, &space, &t], Type::Text).infix(
                "+",
                &z,
                Type::Text,
            )
        }
        _ => value.cast(Type::Text),
    })
}

pub(super) fn to_integer(value: Value) -> Translated<Value> {
    let value = value.expect(&SCALARS[..4], "toInteger()")?;
    let truncated = |number: &Value| {
        let fraction = number.infix("%", &Value::integer(1), Type::Float);
        number.infix("-", &fraction, Type::Float).cast(Type::Integer)
    };
    Ok(match value.ty {
        Type::Null | Type::Integer => value,
        Type::Bool => Value::integer(1).when(&value, &Value::integer(0)).unless_null(&value),
        // Text is parsed as an integer first, because a double cannot hold every 64-bit integer.
        Type::Text => {
            let whole = parsed(&value, WHOLE, Type::Integer);
            let decimal = truncated(&parsed(&value, DECIMAL, Type::Float));
            Value::call("coalesce", &[&whole, &decimal], Type::Integer)
        }
        _ => truncated(&value.cast(Type::Float)),
    })
}

pub(super) fn to_float(value: Value) -> Translated<Value> {
    let value = value.expect(&SCALARS[..3], "toFloat()")?;
    Ok(match value.ty {
        Type::Null => value,
        Type::Text => parsed(&value, DECIMAL, Type::Float),
        _ => value.cast(Type::Float),
    })
}

pub(super) fn to_boolean(value: Value) -> Translated<Value> {
    let value = value.expect(&[Type::Text, Type::Integer, Type::Bool], "toBoolean()")?;
    Ok(match value.ty {
        Type::Null => value,
        Type::Integer => value.infix("<>", &Value::integer(0), Type::Bool),
        Type::Text => parsed(&value, "(?i)true|false", Type::Bool),
        _ => value.cast(Type::Bool),
    })
}

/// Converts `text` to `ty`, or gives null if it does not match `pattern`.
fn parsed(text: &Value, pattern: &str, ty: Type) -> Value {
    let trimmed = Value::call("trim", &[text], Type::Text);
    let fits = trimmed.infix("=~", &Value::string(pattern), Type::Bool);
    let unsigned = [&trimmed, &Value::string(r"^\+?(-?)0*([0-9])"), &Value::string(r"\1\2")];
    // The engine's conversion refuses a plus sign and leading zeros.
    Value::call("regexp_replace", &unsigned, Type::Text).when(&fits, &Value::null()).cast(ty)
}
