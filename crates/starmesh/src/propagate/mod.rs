//! Labels a finished table: every row's answer draws on all the others, later ones included.

mod knn;
mod nodes;
mod recording;
mod series;
mod solver;
mod table;

use std::mem::discriminant;
use std::sync::Arc;

pub use solver::Solver;

use crate::answer::Run;
use crate::classes::Classes;
use crate::features::Features;
use crate::learner::Stretches;
use crate::rows::Rows;
use crate::smoothing::{self, Segment};
use crate::{Answers, Choice, Config, Error, Event, Method, Options, Result, Value, Warning, same_class};
use series::Series;
use table::Strand;

const NEIGHBOURS: usize = 10;
/// Points a window, unless a hop is given. Any closer, and a window's neighbours are only its own shifts.
const HOPS_A_WINDOW: usize = 8;

/// A way to label one group: series that share their labels.
trait Labeller {
    /// Answers for every row of each series. The marked rows are given their labels afterwards.
    fn label(&self, group: &[Series<'_>], job: &mut Job<'_>) -> Result<Vec<Stretches>>;
}

/// What a [`Labeller`] is asked for, and what it has to say beside its answers.
struct Job<'a> {
    config: &'a Config,
    neighbours: usize,
    solver: Solver,
    priors: Option<&'a [f64]>,
    /// Whether marks are ranges, and not runs of single labels.
    are_ranges: bool,
    /// The classes of the whole table, of which a group may have only some.
    classes: usize,
    threads: usize,
    warnings: Vec<Warning>,
    choice: Option<Choice>,
}

/// Labels whole tables, on the graph that joins each row to its nearest neighbours.
///
/// ```
/// use starmesh::{Options, Propagator};
///
/// let rows = [0.0, 0.1, 0.2, 5.0, 5.1, 5.2];
/// let labels = [None, None, Some("low"), None, None, Some("high")];
/// let done = Propagator::new(&Options::new())?.propagate(&rows, 1, &labels)?;
/// let classes: Vec<_> = done.answers.iter().filter_map(|answer| answer.prediction()).collect();
/// assert_eq!(classes, ["low", "low", "low", "high", "high", "high"]);
/// # Ok::<(), starmesh::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Propagator {
    config: Arc<Config>,
    neighbours: usize,
    solver: Solver,
    priors: Vec<(String, f64)>,
    ranges: bool,
    threads: usize,
}

/// What [`Propagator`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Propagated {
    /// One answer a row.
    pub answers: Answers,
    /// What a user should be told about them.
    pub warnings: Vec<Warning>,
    /// What `window=auto` chose, for the first group that has labels.
    pub choice: Option<Choice>,
    events: Vec<Segment>,
}

impl Propagated {
    /// Each stretch of a series that has one prediction, by its first row. Rows are the table's.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event<'_>> {
        let (classes, unknown) = self.answers.names();
        self.events.iter().map(move |segment| segment.named(classes, unknown))
    }
}

impl Propagator {
    /// The options that apply: those that turn rows into points, points into a graph, and answers into events.
    pub const OPTIONS: &[&str] = &[
        "neighbours",
        "sigma",
        "window",
        "hop",
        "window_features",
        "scale",
        "unit_length",
        "min_confidence",
        "hold",
        "unknown",
        "false_alarms",
        "freeze",
    ];

    /// Checks the options. Any that is not one of [`OPTIONS`](Self::OPTIONS) is an error.
    ///
    /// Windows are centred on their rows. `neighbours` defaults to 10, and `hop` to an eighth of the
    /// window. Without `sigma`, each row has a bandwidth of its own. `hold` puts each change where it began.
    pub fn new(options: &Options) -> Result<Self> {
        let entries = options.entries();
        if let Some(&(name, _)) = entries.iter().find(|(name, _)| !Self::OPTIONS.contains(name)) {
            return Err(Error::OptionNeeds { name, needs: "a stream, and does not apply to a whole table" });
        }
        let is_given = |option: &str| entries.iter().any(|(name, _)| *name == option);
        // Unless the window is found, the method is never run: it is the one that has all these options.
        let mut resolved = options.clone();
        if !entries.contains(&("window", "auto".into())) {
            if entries.contains(&("freeze", "true".into())) {
                return Err(Error::OptionNeeds { name: "freeze", needs: "a stream, or the window auto" });
            }
            resolved = resolved.method(Method::Cg);
        } else if let Some(name) = ["neighbours", "sigma"].into_iter().find(|name| is_given(name)) {
            return Err(Error::OptionNeeds { name, needs: "a window of a given length, or none" });
        }
        if let (false, Some(window)) = (is_given("hop"), resolved.resolve()?.window()) {
            resolved = resolved.hop(window.div_ceil(HOPS_A_WINDOW));
        }
        let config = resolved.resolve()?;
        Ok(Self {
            neighbours: if is_given("neighbours") { config.neighbours() } else { NEIGHBOURS },
            config: config.into(),
            solver: Solver::Spread,
            priors: Vec::new(),
            ranges: false,
            threads: 1,
        })
    }

    /// Chooses how labels travel through the graph.
    #[must_use]
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Says how common each class is, in any unit, for [`Solver::Mass`]. Every class needs one.
    #[must_use]
    pub fn priors(self, priors: Vec<(String, f64)>) -> Self {
        Self { priors, ..self }
    }

    /// Takes consecutive rows with one label as a marked range: see
    /// [`Model::observe_ranges`](crate::Model::observe_ranges).
    #[must_use]
    pub fn ranges(self, ranges: bool) -> Self {
        Self { ranges, ..self }
    }

    /// Lets the search for neighbours use this many threads; the default is one. It changes no answer.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Answers for every row. `values` has the rows one after the other, and `labels` one entry a row.
    pub fn propagate<T: Value>(
        &self,
        values: &[T],
        width: usize,
        labels: &[Option<&str>],
    ) -> Result<Propagated> {
        let rows = Rows::new(values, width)?;
        self.run(rows, labels, &[vec![Strand::whole(rows.len)]])
    }

    /// [`propagate`](Self::propagate) for interleaved streams. Each row has a `(group, series)`.
    ///
    /// Each group has a graph of its own, which other groups' labels do not reach. Within it, a window
    /// holds the rows of one series only.
    pub fn propagate_apart<T: Value>(
        &self,
        values: &[T],
        width: usize,
        labels: &[Option<&str>],
        places: &[(usize, usize)],
    ) -> Result<Propagated> {
        let rows = Rows::new(values, width)?;
        if places.len() != rows.len {
            return Err(Error::Length { what: "places, one a row", expected: rows.len, found: places.len() });
        }
        self.run(rows, labels, &table::groups(places))
    }

    fn run(&self, rows: Rows<'_>, labels: &[Option<&str>], groups: &[Vec<Strand>]) -> Result<Propagated> {
        if labels.len() != rows.len {
            return Err(Error::Length { what: "labels, one a row", expected: rows.len, found: labels.len() });
        }
        Features::check_size(&self.config, rows.width)?;
        let mut classes = Classes::default();
        Error::earliest([rows.check(self.threads), classes.check(labels), self.config.check_labels(labels)])?;
        labels.chunk_by(|a, b| a == b).filter_map(|run| run[0]).for_each(|name| _ = classes.number(name));
        let priors = self.priors_in_order(classes.names())?;
        let mut job = Job {
            config: &self.config,
            neighbours: self.neighbours,
            solver: self.solver,
            priors: priors.as_deref(),
            are_ranges: self.ranges,
            classes: classes.len(),
            threads: self.threads,
            warnings: Vec::new(),
            choice: None,
        };

        let (mut answered, mut events) = (Vec::new(), Vec::new());
        for strands in groups.iter().filter(|_| rows.len > 0) {
            let gathered: Vec<_> = strands.iter().map(|strand| strand.gather(rows)).collect();
            let series = strands.iter().zip(&gathered);
            let group: Vec<_> =
                series.map(|(strand, own)| strand.series(rows, own.as_deref(), labels, &classes)).collect();
            let found = self.labeller().label(&group, &mut job)?;
            for ((strand, series), found) in strands.iter().zip(&group).zip(found) {
                let (mut answers, mut in_table) =
                    (series.with_marks(&found, classes.len()), strand.numbering());
                for mut event in smoothing::settle(&self.config, &mut answers) {
                    [event.start, event.last] =
                        [event.start, event.last].map(|row| in_table(row as usize) as u64);
                    event.is_over = true;
                    events.push(event);
                }
                answered.push((strand, answers));
            }
        }
        events.sort_by_key(|event| event.start);

        let mut warnings = classes.warnings(&self.config);
        for warning in job.warnings {
            if !warnings.iter().any(|said| discriminant(said) == discriminant(&warning)) {
                warnings.push(warning);
            }
        }
        let Stretches { verdicts, ends } = table::interleave(answered);
        let (classes, config) = (classes.names().clone(), Some(self.config.clone()));
        let answers = Answers::single(Run { classes, config, verdicts, ends, ..Run::default() });
        Ok(Propagated { answers, warnings, choice: job.choice, events })
    }

    fn labeller(&self) -> &dyn Labeller {
        if self.config.window_is_auto() { &recording::Recording } else { &knn::NearestNeighbours }
    }

    fn priors_in_order(&self, classes: &[String]) -> Result<Option<Vec<f64>>> {
        if self.priors.is_empty() {
            return Ok(None);
        } else if self.solver != Solver::Mass {
            return Err(Error::OptionNeeds { name: "priors", needs: "the solver mass" });
        }
        let prior = |class: &String| {
            let mut given = self.priors.iter().filter(|(name, _)| same_class(name, class));
            let found = match (given.next(), given.next()) {
                (Some(&(_, prior)), None) if prior > 0.0 && prior.is_finite() => return Ok(prior),
                (Some((_, prior)), None) => prior.to_string(),
                (Some(_), Some(_)) => "two".into(),
                (None, _) => "none".into(),
            };
            let found = format!("{found} for {class:?}");
            Err(Error::bad_option("priors", found, "one positive number for each class"))
        };
        classes.iter().map(prior).collect::<Result<_>>().map(Some)
    }
}
