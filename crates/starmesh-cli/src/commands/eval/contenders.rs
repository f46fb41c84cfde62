//! From `--methods` and the model's flags to the contenders, baselines included.

use starmesh::eval::Contender;
use starmesh::{Config, Options, Propagator, Solver};
use starmesh_driver::Settings;

use crate::failure::{Failure, Result, flag};

const PROPAGATE: &str = "propagate";
pub(super) const LABELS_ONLY: &str = "labels only";
pub(super) const BASELINES: [&str; 2] = ["nearest label", "majority"];

pub(super) struct Entrant {
    pub(super) name: String,
    pub(super) contender: Contender,
    pub(super) has_window: bool,
    pub(super) can_mask: bool,
}

/// What the input says that bears on the options.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub(super) are_a_recording: bool,
    pub(super) rate: Option<f64>,
}

/// Each of the `common` options goes to the methods that use it. One that none uses is an error.
pub(super) fn entrants(common: &Settings, methods: &[String], rows: Rows) -> Result<Vec<Entrant>> {
    let (mut entrants, mut unused, mut first) = (Vec::new(), common.entries(), None);
    let default = [String::new()];
    for text in if methods.is_empty() { &default } else { methods } {
        let (entrant, options) = entrant(common, text, rows)?;
        let used = options.entries();
        unused.retain(|(name, _)| !used.iter().any(|(other, _)| other == name));
        first.get_or_insert(options);
        entrants.push(entrant);
    }
    if let Some((name, _)) = unused.first() {
        return Err(Failure::Usage(format!("none of the methods uses {}", flag(name))));
    }
    // The baselines work on the first method's points.
    let first = first.unwrap_or_default();
    let labels_only = match entrants[0].contender {
        Contender::Whole(_) => Settings::from(first.clone()).split_for_handover().1.provisional().clone(),
        _ => first.clone(),
    };
    let labels_only = (LABELS_ONLY, Contender::labels_only(&labels_only.recent(0))?);
    let others = BASELINES.into_iter().zip([Contender::nearest_label(&first)?, Contender::Majority]);
    let baselines = [labels_only].into_iter().chain(others);
    entrants.extend(baselines.map(|(name, contender)| Entrant {
        name: name.into(),
        contender,
        has_window: false,
        can_mask: false,
    }));
    Ok(entrants)
}

/// Reads a method's name, settings such as `tau=5` or `scale`, or both.
fn entrant(common: &Settings, text: &str, rows: Rows) -> Result<(Entrant, Options)> {
    let catalogue = Options::catalogue();
    let (mut own, mut solver, mut is_whole) = (Vec::new(), None, false);
    for word in text.split_whitespace() {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let name = name.trim_start_matches('-').replace('-', "_").to_lowercase();
        match (name.as_str(), value) {
            (PROPAGATE, "") => is_whole = true,
            ("solver", _) => solver = Some(value.parse::<Solver>().map_err(|error| in_entry(text, error))?),
            (_, "") if catalogue.iter().any(|option| option.name == name) => own.push((name, "true")),
            (_, "") => own.push(("method".into(), word)),
            _ => own.push((name, value)),
        }
    }
    let set_own = |mut options: Settings| {
        own.iter()
            .try_for_each(|(name, value)| options.set(name, value))
            .map_err(|error| in_entry(text, error))?;
        Ok::<_, Failure>(options)
    };
    let method =
        set_own(common.clone())?.get("method").unwrap_or_else(|| Config::default().method().to_string());
    let is_used = |name: &str| match catalogue.iter().find(|option| option.name == name) {
        _ if is_whole => Propagator::OPTIONS.contains(&name),
        option => option.is_some_and(|option| option.methods.iter().any(|user| user.to_string() == method)),
    };
    let settings = set_own(common.only(is_used))?;
    let settings = if rows.are_a_recording && solver.is_none() { settings.for_recording() } else { settings };
    let options = settings.at_rate(rows.rate)?;
    let contender = match (is_whole, solver) {
        (true, _) => Contender::Whole(Propagator::new(&options)?.solver(solver.unwrap_or_default())),
        (false, None) => Contender::Stream(options.clone().recent(0).build()?),
        (false, Some(_)) => return Err(in_entry(text, "only propagate has a solver")),
    };
    let is_named = is_whole || own.iter().any(|(name, _)| name == "method");
    let words = (!is_named).then_some(method.as_str()).into_iter().chain(text.split_whitespace());
    let (has_window, can_mask) = (settings.is_windowed(), settings.window_is_auto());
    Ok((Entrant { name: words.collect::<Vec<_>>().join(" "), contender, has_window, can_mask }, options))
}

fn in_entry(text: &str, error: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("--methods {text:?}: {error}"))
}
