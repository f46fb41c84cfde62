//! Every option of a model, with its default and range. Front ends derive theirs from this table.

#[macro_use]
mod table;
mod value;
mod window;

use serde::{Deserialize, Serialize};
pub use table::OptionInfo;
pub use value::OptionKind;
use value::OptionValue;
use window::Window;

use crate::limits::{MAX_CLASS_BYTES, MAX_TAU};
use crate::{Error, Result};

choices! {
    /// How labels reach the unlabelled rows.
    Method {
        /// A coarse-grained graph of the whole stream, with nothing to tune.
        Auto = "auto",
        /// Temporal label propagation: the harmonic solution on a graph of the whole stream.
        Tlp = "tlp",
        /// Sliding-window label propagation: the same graph, cut down to the last `tau` points.
        Swlp = "swlp",
        /// Labels-only label propagation: unlabelled rows are not used.
        Lolp = "lolp",
        /// Quantised label propagation: `tau` centres stand for all unlabelled points.
        Qlp = "qlp",
        /// Inductive label propagation: only the first `tau` unlabelled points are learned from.
        Ilp = "ilp",
        /// Coarse graining: a graph of nearest neighbours, whose nodes merge once there are over `tau`.
        Cg = "cg",
    }
}

choices! {
    /// Which earlier points a new point is joined to.
    Join {
        /// The previous `tau` unlabelled points, and every labelled one (Definition 5.1).
        Labels = "labels",
        /// The previous `tau` points, labelled or not, and no others.
        Window = "window",
    }
}

choices! {
    /// How a window of rows becomes a point.
    WindowFeatures {
        /// Each column's log power in up to nine frequency bands, and its level.
        Bands = "bands",
        /// The rows themselves, end to end: a shingle.
        Raw = "raw",
        /// The differences between consecutive rows, scaled to unit length.
        Differences = "differences",
    }
}

choices! {
    /// How a class is read from the harmonic solution.
    ReadOut {
        /// The class with the highest value.
        Harmonic = "harmonic",
        /// The class that is highest against its own running mean: class mass normalisation.
        Mass = "mass",
    }
}

const EVERY_METHOD: &[Method] = Method::ALL;

options! {
    /// How labels reach the unlabelled rows.
    method: Method = Method::Auto, for EVERY_METHOD;

    /// The learner's memory budget, in megabytes. More holds a finer graph, and takes longer a row.
    memory: f64 = 2.0, in 0.05..=256.0, for &[Method::Auto];

    /// The classes move and few labels will come, so let the labels travel with their classes.
    drift: bool = false, for &[Method::Auto];

    /// Mark at most this share of the unlabelled points as worth a label, choosing those that would teach the most.
    ask: f64, in 0.0..=1.0, for &[Method::Auto];

    /// Give no prediction where the confidence is below this.
    min_confidence: f64, in 0.0..=1.0, for EVERY_METHOD;

    /// How many unlabelled points the graph holds. For cg the default is 200.
    tau: usize = 20, in 1..=MAX_TAU, for &[Method::Tlp, Method::Swlp, Method::Qlp, Method::Ilp, Method::Cg];

    /// How many of its nearest points each point is joined to.
    neighbours: usize = 5, in 1..=1000, for &[Method::Cg];

    /// The width of the similarity exp(-distance^2 / sigma^2). Without it, it is estimated from the rows so far.
    sigma: f64, in 1e-30..=1e30, for &[Method::Tlp, Method::Swlp, Method::Lolp, Method::Qlp, Method::Ilp, Method::Cg];

    /// Join each point to every label and the last tau unlabelled points (labels), or only to the last tau points (window).
    join: Join = Join::Labels, for &[Method::Tlp, Method::Swlp];

    /// Take the class with the highest value (harmonic), or first divide each by its running mean (mass), which helps with few labels if the classes are mixed and alike in size.
    read_out: ReadOut = ReadOut::Harmonic, for &[Method::Tlp, Method::Swlp, Method::Lolp, Method::Qlp, Method::Ilp, Method::Cg];

    /// Fade the graph's edges, halving them over this many points.
    half_life: f64, in 0.01..=1e15, for &[Method::Tlp, Method::Swlp];

    /// Make each point from this many of the last rows. With auto, a recording's time scales and features are found from its marks; with none, each row stands alone.
    window: Window, in 1..=65_536, for EVERY_METHOD;

    /// Make a point every this many rows, and where a label starts. The rows between repeat the latest answer.
    hop: usize = 1, in 1..=1_000_000_000, for EVERY_METHOD;

    /// What a window becomes: log band powers and level, its raw rows, or their differences at unit length.
    window_features: WindowFeatures = WindowFeatures::Bands, for EVERY_METHOD, with window;

    /// Divide each column by its spread so far, which spikes do not inflate.
    scale: bool = false, for EVERY_METHOD;

    /// Scale each point to unit length, so that only its direction counts.
    unit_length: bool = false, for EVERY_METHOD;

    /// Steady the prediction: it changes only once another class leads it by this many rows, or at a label.
    hold: usize, in 1..=1_000_000_000, for EVERY_METHOD;

    /// Give this prediction to rows that fit no class, and say in their events which columns differ.
    unknown: String, for EVERY_METHOD;

    /// The share of rows like the labelled ones that may be called unknown. More catches fainter changes.
    false_alarms: f64 = 0.01, in 1e-6..=0.25, for EVERY_METHOD, with unknown;

    /// Let unlabelled rows teach nothing, so that the model changes only when it is given a label.
    freeze: bool = false, for EVERY_METHOD;

    /// How many recent points, and as many asked ones, stay open to a late label. Without it, as many as fit in 512 kB, up to 1000.
    recent: usize, in 0..=10_000_000, for EVERY_METHOD;
}

impl Config {
    /// The defaults that differ by method.
    fn suit_method(&mut self, given: &Options) {
        if self.method() == Method::Cg {
            self.0.tau = given.tau.or(Some(200));
        }
    }

    /// Refuses a method that this build cannot run.
    fn check_built(self) -> Result<Self> {
        if self.method() == Method::Cg && !cfg!(feature = "eigen") {
            return Err(Error::OptionNeeds {
                name: "method",
                needs: "a build with the cargo feature `eigen` to be cg",
            });
        }
        Ok(self)
    }

    pub(crate) fn set_freeze(&mut self, freeze: bool) {
        self.0.freeze = Some(freeze);
    }

    pub(crate) fn with_unknown(&self, name: Option<&str>) -> Result<Self> {
        let false_alarms = self.0.false_alarms.filter(|_| name.is_some());
        Options { unknown: name.map(Into::into), false_alarms, ..self.0.clone() }.build()
    }

    /// The rules that involve more than one option.
    fn check_together(&self) -> Result<()> {
        if let Some(name) =
            self.unknown().filter(|name| name.trim().is_empty() || name.len() > MAX_CLASS_BYTES)
        {
            let expected = format_args!("a name of 1 to {MAX_CLASS_BYTES} bytes");
            return Err(Error::bad_option("unknown", format_args!("{name:.40?}"), expected));
        }
        if self.window_is_auto() {
            let shaping = [("hop", self.hop() > 1), ("unit_length", self.unit_length())];
            if let Some((name, _)) = shaping.into_iter().find(|(_, is_given)| *is_given) {
                return Err(Error::OptionNeeds { name, needs: "a window of a given length, not auto" });
            } else if self.method() != Method::Auto {
                let expected = format_args!("a number of rows for the method {}", self.method());
                return Err(Error::bad_option("window", "auto", expected));
            }
        }
        let window = self.window().map(|rows| (rows, self.window_features()));
        match window {
            Some((1, WindowFeatures::Differences)) => {
                Err(Error::bad_option("window", 1, "at least 2 to take differences"))
            }
            Some((_, WindowFeatures::Bands)) if self.unit_length() => {
                Err(Error::OptionNeeds { name: "unit_length", needs: "raw rows, not a window's band powers" })
            }
            _ => Ok(()),
        }
    }
}
