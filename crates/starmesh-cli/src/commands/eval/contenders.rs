//! From `--methods` and the model's flags to the contenders, baselines included.

use starmesh::eval::Contender;
use starmesh::{Config, Options, Propagator, Solver};

use crate::args::flag;
use crate::failure::{Failure, Result};

const PROPAGATE: &str = "propagate";
pub(super) const BASELINES: [&str; 2] = ["nearest label", "majority"];

pub(super) struct Entrant {
    pub(super) name: String,
    pub(super) contender: Contender,
    pub(super) has_window: bool,
}

/// Each of the `common` options goes to the methods that use it. One that none uses is an error.
pub(super) fn entrants(common: &Options, methods: &[String]) -> Result<Vec<Entrant>> {
    let (mut entrants, mut unused, mut first) = (Vec::new(), common.entries(), None);
    let default = [String::new()];
    for text in if methods.is_empty() { &default } else { methods } {
        let (entrant, options) = entrant(common, text)?;
        let used = options.entries();
        unused.retain(|(name, _)| !used.iter().any(|(other, _)| other == name));
        first.get_or_insert(options);
        entrants.push(entrant);
    }
    if let Some((name, _)) = unused.first() {
        return Err(Failure::Usage(format!("none of the methods uses {}", flag(name))));
    }
    // The nearest label is sought among the first method's points.
    let nearest = Contender::nearest_label(&first.unwrap_or_default())?;
    let baselines = BASELINES.into_iter().zip([nearest, Contender::Majority]);
    entrants.extend(baselines.map(|(name, contender)| Entrant {
        name: name.into(),
        contender,
        has_window: false,
    }));
    Ok(entrants)
}

/// Reads a method's name, settings such as `tau=5` or `scale`, or both.
fn entrant(common: &Options, text: &str) -> Result<(Entrant, Options)> {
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
    let set_own = |mut options: Options| {
        own.iter()
            .try_for_each(|(name, value)| options.set(name, value))
            .map_err(|error| in_entry(text, error))?;
        Ok::<_, Failure>(options)
    };
    let chosen = set_own(common.clone())?.entries().into_iter().find(|(name, _)| *name == "method");
    let method = chosen.map_or_else(|| Config::default().method().to_string(), |(_, method)| method);
    let is_used = |name: &str| match catalogue.iter().find(|option| option.name == name) {
        _ if is_whole => Propagator::OPTIONS.contains(&name),
        option => option.is_some_and(|option| option.methods.iter().any(|user| user.to_string() == method)),
    };
    let mut options = Options::new();
    for (name, value) in common.entries().into_iter().filter(|(name, _)| is_used(name)) {
        options.set(name, &value)?;
    }
    let options = set_own(options)?;
    let contender = match (is_whole, solver) {
        (true, _) => Contender::Whole(Propagator::new(&options)?.solver(solver.unwrap_or_default())),
        (false, None) => Contender::Stream(options.clone().recent(0).build()?),
        (false, Some(_)) => return Err(in_entry(text, "only propagate has a solver")),
    };
    let is_named = is_whole || own.iter().any(|(name, _)| name == "method");
    let words = (!is_named).then_some(method.as_str()).into_iter().chain(text.split_whitespace());
    let has_window = options.entries().iter().any(|(name, _)| *name == "window");
    Ok((Entrant { name: words.collect::<Vec<_>>().join(" "), contender, has_window }, options))
}

fn in_entry(text: &str, error: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("--methods {text:?}: {error}"))
}
