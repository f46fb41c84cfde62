//! Labels a finished table: every row's answer draws on all the others, later ones included.

mod dropouts;
mod knn;
mod nodes;
mod novelty;
mod progress;
mod recording;
mod series;
mod solver;
pub mod study;
mod table;

use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use dropouts::Sign;
use progress::Progress;
use series::Series;
pub use solver::Solver;
pub use table::Stretch;

use crate::answer::Run;
use crate::engine::{Effort, Likeness};
use crate::frames::window::Features;
use crate::labels::{Classes, check_unreserved};
use crate::rows::Rows;
use crate::rows::medium::Medium;
use crate::smoothing::{self, Segment};
use crate::verdicts::Stretches;
use crate::{
    Answer, Answers, Choice, Config, Error, Event, Method, Options, Result, Value, Warning, same_class,
};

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
    medium: &'a Medium,
    neighbours: usize,
    solver: Solver,
    priors: Option<&'a [f64]>,
    /// Whether marks are ranges, and not runs of single labels.
    are_ranges: bool,
    /// The classes of the whole table, of which a group may have only some.
    classes: usize,
    /// The class of most unmarked rows, which may have no mark.
    background: Option<usize>,
    effort: Effort,
    /// Takes the share of this group that is done, from 0 to 1.
    progress: &'a (dyn Fn(f32) + Sync),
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
    /// As they were given.
    options: Options,
    config: Arc<Config>,
    neighbours: usize,
    solver: Solver,
    priors: Vec<(String, f64)>,
    ranges: bool,
    medium: Medium,
    background: Option<String>,
    effort: Effort,
    progress: Progress,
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
    /// For a recording of a [`study`], how like the marked ones it is.
    pub likeness: Option<Likeness>,
    events: Vec<Segment>,
}

impl Propagated {
    /// The [`answers`](Self::answers) in short: each with the consecutive rows that it holds for.
    pub fn stretches(&self) -> impl Iterator<Item = (Range<usize>, Answer<'_>)> {
        self.answers.stretches()
    }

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
            options: options.clone(),
            config: config.into(),
            solver: Solver::Spread,
            priors: Vec::new(),
            ranges: false,
            medium: Medium::default(),
            background: None,
            effort: Effort::WHOLE,
            progress: Progress::default(),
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

    /// Names a row's values: see [`Model::set_column_names`](crate::Model::set_column_names).
    #[must_use]
    pub fn column_names(mut self, names: Vec<String>) -> Self {
        self.medium.names = names.into();
        self
    }

    /// Says that the rows are sound: see [`Model::set_sound_rate`](crate::Model::set_sound_rate).
    #[must_use]
    pub fn sound_rate(mut self, rate: f64) -> Self {
        self.medium.sound = Some(rate);
        self
    }

    /// Names the class of most unmarked rows: see [`Model::set_background`](crate::Model::set_background).
    #[must_use]
    pub fn background(self, class: &str) -> Self {
        Self { background: Some(class.into()), ..self }
    }

    /// Has `report` told, now and then and from any thread, what share of the work is done, from 0 to 1.
    #[must_use]
    pub fn progress(self, report: impl Fn(f32) + Send + Sync + 'static) -> Self {
        Self { progress: Progress(Some(Arc::new(report))), ..self }
    }

    /// Lets the search for neighbours use this many threads; the default is one. It changes no answer.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { effort: Effort { threads: threads.max(1), ..self.effort }, ..self }
    }

    /// Says that answers are needed only between two shares of a recording's rows, as for the part that is on a screen.
    /// They are those of the whole, and come sooner. Rows far from there may get none.
    #[must_use]
    pub fn focus(self, from: f64, to: f64) -> Self {
        Self { effort: Effort { focus: [from, to], ..self.effort }, ..self }
    }

    /// Answers for every row. `values` has the rows one after the other, and `labels` one entry a row.
    /// NaN means what it does to a [`Model`](crate::Model).
    pub fn propagate<T: Value>(
        &self,
        values: &[T],
        width: usize,
        labels: &[Option<&str>],
    ) -> Result<Propagated> {
        let rows = Rows::new(values, width)?;
        self.run(rows, &table::stretches(labels, |_| (0, 0)))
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
        self.run(rows, &table::stretches(labels, |row| places.get(row).copied().unwrap_or_default()))
    }

    /// [`propagate_apart`](Self::propagate_apart) for a long table, whose rows are described a stretch at a
    /// time, in order.
    pub fn propagate_stretches<T: Value>(
        &self,
        values: &[T],
        width: usize,
        stretches: &[Stretch<'_>],
    ) -> Result<Propagated> {
        self.run(Rows::new(values, width)?, stretches)
    }

    fn run(&self, rows: Rows<'_>, stretches: &[Stretch<'_>]) -> Result<Propagated> {
        let found = stretches.iter().map(|stretch| stretch.rows).fold(0, usize::saturating_add);
        if found != rows.len {
            return Err(Error::Length { what: "labels, one a row", expected: rows.len, found });
        }
        Features::check_size(&self.config, rows.width)?;
        self.medium.check(rows.width)?;
        let classes = self.classes_of(rows, stretches)?;
        let priors = self.priors_in_order(classes.names())?;
        let groups = table::groups(stretches, &classes);

        let (mut answered, mut events) = (Vec::new(), Vec::new());
        let (mut warnings, mut choice, mut done) = (classes.warnings(&self.config), None, 0);
        for subtables in &groups {
            let size = subtables.iter().map(|subtable| subtable.rows).sum();
            let progress = &self.progress.of_group(done, size, rows.len);
            let mut job = Job { choice, progress, ..self.job(&self.medium, &classes, priors.as_deref()) };
            let gathered: Vec<_> = subtables.iter().map(|subtable| subtable.gather(rows)).collect();
            let series = subtables.iter().zip(&gathered);
            let group: Vec<_> = series.map(|(subtable, own)| subtable.series(rows, own.as_deref())).collect();
            let sign = self.sign_in(&group, classes.len());
            let found =
                dropouts::label(&group, sign, classes.len(), |read| self.labeller().label(read, &mut job))?;
            (job.progress)(1.0);
            (choice, done) = (job.choice, done + size);
            for warning in job.warnings {
                if !warnings.iter().any(|said| discriminant(said) == discriminant(&warning)) {
                    warnings.push(warning);
                }
            }
            for (subtable, mut answers) in subtables.iter().zip(found) {
                let mut in_table = subtable.numbering();
                smoothing::settle(&self.config, &mut answers);
                for mut event in smoothing::events_of(&answers) {
                    [event.start, event.last] =
                        [event.start, event.last].map(|row| in_table(row as usize) as u64);
                    events.push(event);
                }
                answered.push((subtable, answers));
            }
        }
        events.sort_by_cached_key(|event| event.start);

        let answers = self.answers(table::interleave(answered), &classes);
        Ok(Propagated { answers, warnings, choice, likeness: None, events })
    }

    fn job<'a>(&'a self, medium: &'a Medium, classes: &Classes, priors: Option<&'a [f64]>) -> Job<'a> {
        Job {
            config: &self.config,
            medium,
            neighbours: self.neighbours,
            solver: self.solver,
            priors,
            are_ranges: self.ranges,
            classes: classes.len(),
            background: classes.background(),
            effort: self.effort,
            progress: &|_| (),
            warnings: Vec::new(),
            choice: None,
        }
    }

    fn sign_in(&self, group: &[Series<'_>], classes: usize) -> Option<Sign> {
        self.config.window_is_auto().then(|| Sign::find(group, classes)).flatten()
    }

    fn answers(&self, Stretches { verdicts, ends }: Stretches, classes: &Classes) -> Answers {
        let (classes, config) = (classes.names().clone(), Some(self.config.clone()));
        Answers::single(Run { classes, config, verdicts, ends, ..Run::default() })
    }

    /// The background, and then the classes of the labels. It refuses the table's first bad row.
    fn classes_of(&self, rows: Rows<'_>, stretches: &[Stretch<'_>]) -> Result<Classes> {
        let mut classes = Classes::default();
        if let Some(name) = &self.background {
            classes.check_background(name, &self.config)?;
            classes.set_background(name);
        }
        let labels =
            Vec::from_iter(stretches.iter().map(|stretch| stretch.label.filter(|_| stretch.rows > 0)));
        let named = Error::earliest([classes.check(&labels), check_unreserved(&labels, &self.config)]);
        let named = named.map_err(|mut error| {
            if let Some(row) = error.row_mut() {
                *row = stretches[..*row].iter().map(|stretch| stretch.rows).sum();
            }
            error
        });
        Error::earliest([rows.check(self.config.window_is_auto(), self.effort.threads), named])?;
        labels.into_iter().flatten().for_each(|name| _ = classes.number(name));
        Ok(classes)
    }

    pub(crate) fn window_is_auto(&self) -> bool {
        self.config.window_is_auto()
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
