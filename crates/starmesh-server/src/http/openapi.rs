//! `/openapi.json`: the routes as written down, and the options as the library describes them.

use serde_json::{Map, Value, json};
use starmesh::{Method, OptionInfo, OptionKind, Options};
use starmesh_driver::Settings;

use crate::refusal::Result;

pub(super) fn document() -> Result<Value> {
    let mut document: Value = serde_json::from_str(include_str!("openapi.json"))?;
    for text in [include_str!("attention.json"), include_str!("recordings.json")] {
        let parts: Value = serde_json::from_str(text)?;
        for (part, place) in [("paths", "/paths"), ("schemas", "/components/schemas")] {
            if let (Some(Value::Object(all)), Value::Object(more)) =
                (document.pointer_mut(place), &parts[part])
            {
                all.extend(more.clone());
            }
        }
    }
    let options: Map<_, _> =
        Options::catalogue().iter().map(|option| (option.name.into(), schema(option))).collect();
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    document["components"]["schemas"]["Config"]["properties"] = options.into();
    Ok(document)
}

fn schema(option: &OptionInfo) -> Value {
    let mut schema = match option.kind {
        OptionKind::Flag => json!({ "type": "boolean" }),
        OptionKind::Count if Settings::LENGTHS.contains(&option.name) => {
            let texts = [&["[0-9.]+ ?(ms|s|m|min|h|d)"], option.words].concat();
            json!({ "type": ["integer", "string"], "pattern": format!("^({})$", texts.join("|")) })
        }
        OptionKind::Count => json!({ "type": "integer" }),
        OptionKind::Choice(words) => json!({ "type": "string", "enum": words }),
        OptionKind::Number => json!({ "type": "number" }),
        _ => json!({ "type": "string" }),
    };
    if option.name == "unknown" {
        schema["type"] = json!(["string", "null"]);
    }
    let methods: Vec<_> = option.methods.iter().map(Method::to_string).collect();
    let mut description = match methods.len() < Method::ALL.len() {
        true => format!("{} For {}.", option.help, methods.join(", ")),
        false => option.help.into(),
    };
    // Generated clients send every default, so only one that suits all other options may be declared.
    match &option.default {
        Some(default) if suits_every_method(option.name, default) => {
            schema["default"] = serde_json::from_str(default).unwrap_or_else(|_| default.as_str().into());
        }
        Some(default) => description += &format!(" Unless given, {default}."),
        None => {}
    }
    schema["description"] = description.into();
    if let Some(range) = &option.range {
        let bound = |x: f64| if option.kind == OptionKind::Count { json!(x as u64) } else { json!(x) };
        (schema["minimum"], schema["maximum"]) = (bound(*range.start()), bound(*range.end()));
    }
    schema
}

fn suits_every_method(name: &str, value: &str) -> bool {
    Method::ALL.iter().all(|&method| {
        let mut options = Options::new().method(method);
        options.set(name, value).is_ok() && options.build().is_ok()
    })
}
