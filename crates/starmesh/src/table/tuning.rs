//! Every constant that was chosen by measurement. Users set none of them.
//!
//! With the cargo feature `tuning`, the variable `STARMESH_TUNING` changes them for an experiment, as
//! in `leak=0.01 without=linear`. Otherwise they are compiled in.

macro_rules! constants {
    ($($(#[$doc:meta])+ $name:ident: $kind:ty = $value:expr,)+) => {
        pub(super) struct Tuning {
            $($(#[$doc])+ pub(super) $name: $kind,)+
            /// The names of experts to leave out.
            pub(super) without: &'static [&'static str],
        }

        const CHOSEN: Tuning = Tuning { $($name: $value,)+ without: &[] };

        #[cfg(feature = "tuning")]
        impl Tuning {
            fn set(&mut self, name: &str, text: &'static str) -> Option<()> {
                match name {
                    $(stringify!($name) => self.$name = text.parse().ok()?,)+
                    "without" => self.without = text.split(',').collect::<Vec<_>>().leak(),
                    _ => return None,
                }
                Some(())
            }
        }
    };
}

constants! {
    // The metric.
    /// Columns are taken to share a unit until the widest spread is this many times the median one.
    same_unit: f64 = 4.0,
    /// The factors are renewed when one has changed by this ratio.
    stale_factor: f64 = 1.1,
    /// The scatter of steps follows about this many points.
    step_memory: f32 = 4000.0,
    /// A step counts as at most this many times the usual one, in variance: a longer one changes state.
    longest_step: f32 = 1.5,
    /// A step is measured from the mean of about this many windows before it.
    step_windows: f32 = 1.0,
    /// A log power's knee lies this far under its mean plus one deviation.
    knee_depth: f64 = 4.5,
    /// The knees are renewed when one is this far from its place.
    stale_knee: f64 = 0.25,
    /// A change below the knee counts this much.
    quiet_slope: f32 = 0.35,
    /// The whitening is for points of at most this many columns.
    widest_whitened: usize = 64,
    /// The share of the neighbours' scatter that is replaced by an even one. At 1 the whitening does nothing.
    whitening_shrinkage: f32 = 0.15,
    /// The same in an ordered stream, where neighbours show the path that it took as much as their class.
    whitening_shrinkage_ordered: f32 = 0.7,

    // The graph.
    /// The most nodes for each megabyte of the budget.
    nodes_a_megabyte: f64 = 1024.0,
    /// Once the nodes are full, a point's mass fades by 1/e over this many points for each node.
    mass_memory: f32 = 30.0,
    /// A node looks for neighbours again when it moves more than this share of the way to a point.
    stir: f32 = 0.1,
    /// One node finds its neighbours afresh in this many points.
    relist: u64 = 32,
    /// Wider points are searched through this many principal components.
    sketch_width: usize = 16,
    /// The ranks of consecutive points follow about this many points.
    rank_memory: f32 = 1000.0,
    /// So does the order that is made of them.
    order_memory: f32 = 200.0,
    /// The scale of the measured order. At 0, every stream is taken to be shuffled.
    order: f32 = 1.0,
    /// A node's neighbours in a large graph.
    neighbours: usize = 10,
    /// A small graph gains one neighbour for this many nodes, so that it is not all one clique.
    nodes_a_neighbour: usize = 30,
    /// How fast an edge's weight falls with its length.
    sharpness: f32 = 0.5,
    /// The weight of an edge that only one of its ends asks for.
    one_sided: f32 = 0.5,

    // The harmonic solution.
    /// Each node leaks this share of its degree.
    leak: f32 = 0.003,
    /// A label's pull on its node, against 1 for all the node's edges.
    pull: f32 = 3.0,
    /// How far a sweep overshoots.
    over_relaxation: f32 = 1.8,
    /// The node updates in one relaxation.
    updates: f32 = 8000.0,
    /// An ordered stream makes long chains, which settle slowly, and has this many times as many more.
    ordered_updates: f32 = 4.0,
    /// The graph is relaxed after this share of the points so far.
    relax_share: f32 = 0.13,
    /// That share is smaller, down to a third, before this many points, while the graph changes fast.
    settled_points: f32 = 600.0,
    /// It is relaxed at least once in this many points.
    relax_points: f32 = 384.0,
    /// A class's labels bring a relaxation forward until it has about this many.
    news: f32 = 4.0,
    /// The power of its mean that a class's potentials are divided by, in a shuffled stream.
    balance: f32 = 0.85,
    /// How far the classes' shares of the answers are then moved toward being equal, from 0 to 1.
    evenness: f32 = 0.95,
    /// They stay as they are if their unevenness, times the root of the cut's growth, reaches this.
    uneven: f32 = 0.07,
    /// In counting those shares, a typical node's best class leads by this.
    even_lead: f32 = 4.0,

    // Labels.
    /// A label fades by 1/e over this many later labels of its class for each that can be kept.
    label_memory: f32 = 4.0,
    /// Labels that have faded below this are dropped.
    least_label: f32 = 0.05,
    /// No label is trusted less than this. At 1, none is doubted.
    least_trust: f32 = 0.15,
    /// A label that is trusted no more than this is listed as doubted.
    doubted: f32 = 0.25,
    /// A wholly doubted label's squared distances grow by this share.
    remoteness: f32 = 2.0,
    /// The log of the prior odds against slips, for each unit of their rate.
    slip_prior: f32 = 10.0,
    /// All labels are validated again once one in this many is new.
    revalidate: u64 = 8,
    /// The effort of the relaxation that judges a fold.
    validation_effort: f32 = 6.0,
    /// The graph's weight in judging an ordered stream's labels, against 1 in a shuffled one.
    validation_graph: f32 = 0.3,
    /// There a class is also less likely by this power of the squared distance to its nearest label.
    validation_distance: f32 = 1.5,
    /// In judging, a class's potential is at least this share of the best one's.
    validation_floor: f32 = 0.01,
    /// And at least this outright.
    validation_ground: f32 = 0.05,

    // The experts.
    /// No expert can rule a class out: its likelihood is at least this, against the best class's.
    least_likelihood: f32 = 0.05,
    /// The graph's evidence is scaled so that at a typical node its best class leads by this.
    lead: f32 = 2.0,
    /// The graph's weight before any test, in a shuffled stream.
    graph_shuffled: f32 = 2.0,
    /// The same in an ordered one.
    graph_ordered: f32 = 1.5,
    /// The nearest label's weight before any test, in a shuffled stream.
    nearest_shuffled: f32 = 0.0,
    /// The same in an ordered one.
    nearest_ordered: f32 = 1.2,
    /// The discriminant's weight before any test, in an ordered stream.
    linear_ordered: f32 = 0.5,
    /// The evidence of a label that has only just come.
    fresh: f32 = 3.0,
    /// The usual gap between labels follows about this many of them.
    gap_memory: f32 = 50.0,
    /// The latest label fades over this many usual gaps: it was never tested for longer.
    fresh_gaps: f32 = 3.0,
    /// The log odds of the state that the labels point to are multiplied by this.
    state_scale: f32 = 2.0,
    /// In those odds, each class's chance is raised by this.
    state_floor: f32 = 0.1,
    /// They fade over this many usual gaps.
    state_gaps: f32 = 5.0,
    /// The clock runs by how far a point is from the mean of about this many before it.
    rest_memory: f32 = 300.0,
    /// The log of the most times the usual one that such a squared distance counts for.
    greatest_stir: f32 = 3.4,
    /// The discriminant follows about this many labels for each class.
    linear_memory: f32 = 200.0,
    /// Without a window, it takes values as they are in this share of the range that spikes are cut to.
    linear_core: f32 = 0.15,
    /// Beyond that, a change counts this much.
    tail_slope: f32 = 0.1,
    /// The columns' overall variances count as this many labels toward its covariance.
    prior_labels: f32 = 4.0,
    /// The same for windows, whose steps already fill in for the labels.
    prior_labels_windows: f32 = 1.0,
    /// Without their covariances, wide points are taken to hold this many independent columns.
    independent: f32 = 16.0,
    /// The share of its covariance that comes from steps, in an ordered stream of windows.
    step_share: f32 = 0.5,
    /// The share of that covariance which is then kept to its diagonal.
    step_shrinkage: f32 = 0.2,
    /// Its log likelihoods are then divided by this.
    step_temperature: f32 = 10.0,
    /// That wears off past this many labels, which show for themselves how a class varies.
    ample_labels: f32 = 100.0,
    /// Its weight before any test, for windows.
    linear_windows: f32 = 2.0,

    // The stacker.
    /// An expert with less weight is not worth the time that it takes.
    least_weight: f32 = 0.02,
    /// How far tests may move a weight from its prior, with two classes.
    prior_variance: f32 = 1.0,
    /// The share of that for windows. Their tests say less, since most share a bout with an earlier label.
    windows_variance: f32 = 0.2,
    /// The share of tests that are taken to be slips.
    test_slips: f32 = 0.03,
    /// A test counts half after this many unlabelled points: before them the graph cannot show its merit.
    maturity: f32 = 100.0,

    // Asking.
    /// With one question in hand, the bar is this many times as wide as the budget. Asking only about
    /// the very hardest points would buy the same label again and again.
    breadth: f32 = 4.0,
    /// The same in an ordered stream, where the hard points come in runs.
    breadth_ordered: f32 = 50.0,
    /// The power to which a point's being typical and unreached counts, against 1 for its margin.
    promise: f32 = 2.5,
    /// The answer to a question counts as this much of a test, in a shuffled stream.
    asked_test: f32 = 0.1,

    // Drift.
    /// The mixtures start unasked once the nodes near new points are this much younger than most.
    youth: f32 = 0.15,
    /// That follows about this many points.
    youth_memory: f32 = 64.0,
    /// They do not start, or they stop, if this share of the points lie right beside the one before.
    most_order: f32 = 0.2,
    /// The classes have moved once a mixture leads the anchor by this log likelihood for each column.
    /// At half of it a change of writer passes for drift, and at twice it real drift is missed.
    moved: f32 = 0.1,
    /// A mixture's fit follows about this many points.
    fit_memory: f32 = 200.0,
    /// Doubling the components must gain this much log likelihood a point.
    doubling_cost: f32 = 0.03,
    /// A mixture's vote is its likelihood of this many points.
    vote_points: f32 = 25.0,
    /// A mixture starts again if it is this far behind.
    lost: f32 = 0.15,
    /// Or if it is outvoted this often.
    dissent: f32 = 0.15,
    /// One mixture is reviewed in this many points.
    mixture_review: u64 = 64,
    /// How hard the classes are held to their shares of the stream.
    hold_shares: f32 = 0.03,
    /// Those shares follow about this many points.
    share_memory: f32 = 3000.0,
    /// A class's odds jump by this factor, up or down, when the points show that it is not at its share.
    shift: f32 = 4.0,
    /// The log likelihood ratio that shows it.
    shift_evidence: f32 = 12.0,
    /// A class with less than this part of an even share learns only from points that are surely its own.
    scarce: f32 = 0.2,
    /// The degrees of freedom of a component. Its tails are heavy, so a spike hardly moves it.
    freedom: f32 = 10.0,
    /// A velocity learns at this times the square of its mean's rate; a quarter is critical damping.
    momentum: f32 = 0.2,
    /// Shapes and shares learn at a quarter of the mean's rate, up to this.
    shape_rate: f32 = 0.01,
    /// A component's least share of its class.
    least_share: f32 = 0.02,
    /// A component is factored again once this share of its shape is new.
    stale_shape: f32 = 0.03,
}

#[cfg(not(feature = "tuning"))]
#[inline(always)]
pub(super) const fn tuning() -> &'static Tuning {
    &CHOSEN
}

#[cfg(feature = "tuning")]
#[inline(always)]
pub(super) fn tuning() -> &'static Tuning {
    static CHANGED: std::sync::LazyLock<Tuning> = std::sync::LazyLock::new(|| {
        let mut tuning = CHOSEN;
        for word in std::env::var("STARMESH_TUNING").unwrap_or_default().leak().split_whitespace() {
            let done = word.split_once('=').and_then(|(name, text)| tuning.set(name, text));
            assert!(done.is_some(), "STARMESH_TUNING cannot set {word:?}");
        }
        tuning
    });
    &CHANGED
}
