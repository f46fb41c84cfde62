//! BORIS's project, as the table of events that BORIS would export from it.

use std::collections::HashSet;

use serde_json::Value;

use super::{MarksFile, Sheet};
use crate::message::quoted;
use crate::{Error, Result, SortFew};

pub(super) fn read(file: &MarksFile) -> Result<Option<Sheet>> {
    if !file.has_extension("boris") {
        return Ok(None);
    }
    let project: Value = serde_json::from_str(&file.text()?).map_err(Error::foreign)?;
    let observations = project["observations"].as_object();
    let observations =
        observations.ok_or_else(|| Error::data("this is no BORIS project: it has no observations"))?;
    let behaviors = project["behaviors_conf"].as_object().into_iter().flat_map(|all| all.values());
    let states = behaviors.filter(|behavior| text(&behavior["type"]).to_lowercase().contains("state"));
    let states: HashSet<_> = states.map(|behavior| text(&behavior["code"])).collect();

    let mut sheet = Sheet::new([
        "Observation id",
        "Media file name",
        "Time offset (s)",
        "Subject",
        "Behavior",
        "Status",
        "Time",
    ]);
    for (id, observation) in observations {
        let media = match observation["file"]["1"].as_array().map(Vec::as_slice) {
            _ if observation["type"] == "IMAGES" => Err("is of pictures"),
            Some([_, _, ..]) => Err("runs through several files"),
            files => Ok(files.and_then(<[_]>::first).map_or_else(|| id.clone(), text)),
        };
        let media = media.map_err(|what| {
            Error::data(format!("the observation {} {what}; export its aggregated events", quoted(id)))
        })?;
        let mut events = Vec::from_iter(observation["events"].as_array().into_iter().flatten());
        events.sort_few_by(|a, b| a[0].as_f64().unwrap_or(0.0).total_cmp(&b[0].as_f64().unwrap_or(0.0)));
        // A subject's events of one state, with one modifier, are its starts and stops by turns.
        let mut open = HashSet::new();
        for event in events {
            let [time, subject, code, modifier] = [0, 1, 2, 3].map(|field| text(&event[field]));
            let whose = [subject.clone(), code.clone(), modifier];
            let status = match states.contains(&code) {
                false => "POINT",
                true if open.remove(&whose) => "STOP",
                true => {
                    open.insert(whose);
                    "START"
                }
            };
            let offset = text(&observation["time offset"]);
            sheet.push([id.clone(), media.clone(), offset, subject, code, status.into(), time]);
        }
    }
    Ok(Some(sheet))
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
