// Made by scripts/rust_client.py from a release. Never edit it: it stands for that release's users.
const _: () = { fn f(x: starmesh::eval::ClassScore) { match x {
    starmesh::eval::ClassScore { sensitivity: f0, specificity: f1, confusion: f2, .. } => { let _: Option<f64> = f0; let _: Option<f64> = f1; let _: Vec<u64> = f2; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::eval::ClassScore>() } };
const _: () = { fn f(x: starmesh::eval::EventScore) { match x {
    starmesh::eval::EventScore { actual: f0, caught: f1, raised: f2, false_alarms: f3, delay: f4, .. } => { let _: f64 = f0; let _: f64 = f1; let _: f64 = f2; let _: f64 = f3; let _: Option<f64> = f4; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq>() {} fn f() { g::<starmesh::eval::EventScore>() } };
const _: () = { fn f(x: starmesh::eval::Figure) { match x {
    starmesh::eval::Figure { mean: f0, deviation: f1, .. } => { let _: f64 = f0; let _: f64 = f1; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq>() {} fn f() { g::<starmesh::eval::Figure>() } };
const _: () = { fn f(x: starmesh::eval::Score) { match x {
    starmesh::eval::Score { seeds: f0, accuracy: f1, balanced_accuracy: f2, keys: f3, classes: f4, events: f5, reliability: f6, accuracy_over_time: f7, predictions: f8, labels: f9, seconds_a_row: f10, state_bytes: f11, .. } => { let _: usize = f0; let _: starmesh::eval::Figure = f1; let _: starmesh::eval::Figure = f2; let _: Vec<Option<f64>> = f3; let _: Vec<starmesh::eval::ClassScore> = f4; let _: starmesh::eval::EventScore = f5; let _: Vec<starmesh::eval::ConfidenceBand> = f6; let _: Vec<Option<f64>> = f7; let _: Vec<Option<usize>> = f8; let _: f64 = f9; let _: Option<f64> = f10; let _: Option<usize> = f11; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::eval::Score>() } };
const _: () = { fn f(x: starmesh::eval::Placement) { match x {
    starmesh::eval::Placement::Front {  } => { }
    starmesh::eval::Placement::Anywhere {  } => { }
    starmesh::eval::Placement::Earliest {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq>() {} fn f() { g::<starmesh::eval::Placement>() } };
const _: () = { fn f(x: starmesh::eval::Protocol) { match x {
    starmesh::eval::Protocol { per_class: f0, placement: f1, share: f2, first: f3, delay: f4, ranges: f5, min_rows: f6, share_labels: f7, leave_out: f8, background: f9, .. } => { let _: usize = f0; let _: starmesh::eval::Placement = f1; let _: f64 = f2; let _: usize = f3; let _: usize = f4; let _: bool = f5; let _: usize = f6; let _: bool = f7; let _: bool = f8; let _: Option<String> = f9; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default>() {} fn f() { g::<starmesh::eval::Protocol>() } };
const _: () = { fn f(x: starmesh::eval::Recording) { match x {
    starmesh::eval::Recording { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::eval::Recording, a1: &str, a2: &[f64], a3: Option<&str>) -> starmesh::Result<()> { <starmesh::eval::Recording>::push(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::eval::Recording, a1: &str) { <starmesh::eval::Recording>::interrupt(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::eval::Recording) -> usize { <starmesh::eval::Recording>::len(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::eval::Recording) -> bool { <starmesh::eval::Recording>::is_empty(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::eval::Recording) -> &'this [String] { <starmesh::eval::Recording>::classes(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::eval::Recording) -> impl ExactSizeIterator<Item = &'this str> { <starmesh::eval::Recording>::keys(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::eval::Recording) -> impl ExactSizeIterator<Item = Option<usize>> { <starmesh::eval::Recording>::truth(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default>() {} fn f() { g::<starmesh::eval::Recording>() } };
const _: () = { fn f(x: starmesh::eval::ConfidenceBand) { match x {
    starmesh::eval::ConfidenceBand { from: f0, to: f1, share: f2, confidence: f3, accuracy: f4, .. } => { let _: f64 = f0; let _: f64 = f1; let _: f64 = f2; let _: f64 = f3; let _: f64 = f4; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq>() {} fn f() { g::<starmesh::eval::ConfidenceBand>() } };
const _: () = { fn f(x: starmesh::eval::Contender) { match x {
    starmesh::eval::Contender::Stream { 0: f0 } => { let _: starmesh::Config = f0; }
    starmesh::eval::Contender::Whole { 0: f0 } => { let _: starmesh::Propagator = f0; }
    starmesh::eval::Contender::Majority {  } => { }
    _ => { }
} } };
const _: () = { fn f(a0: &starmesh::Options) -> starmesh::Result<starmesh::eval::Contender> { <starmesh::eval::Contender>::nearest_label(a0) } };
const _: () = { fn f(a0: &starmesh::Options) -> starmesh::Result<starmesh::eval::Contender> { <starmesh::eval::Contender>::labels_only(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::eval::Contender>() } };
const _: () = { fn f(a0: &starmesh::eval::Recording, a1: &starmesh::eval::Protocol, a2: &[starmesh::eval::Contender], a3: std::ops::Range<u64>) -> starmesh::Result<Vec<starmesh::eval::Score>> { starmesh::eval::evaluate(a0, a1, a2, a3) } };
const _: () = { fn f(x: starmesh::graph::Coarse) { match x {
    starmesh::graph::Coarse { graph: f0, labels: f1, cluster_of: f2, .. } => { let _: starmesh::graph::Graph = f0; let _: Vec<Option<usize>> = f1; let _: Vec<usize> = f2; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq>() {} fn f() { g::<starmesh::graph::Coarse>() } };
const _: () = { fn f(x: starmesh::graph::Coarsening) { match x {
    starmesh::graph::Coarsening::Tolerance { 0: f0 } => { let _: f64 = f0; }
    starmesh::graph::Coarsening::Intervals { 0: f0 } => { let _: usize = f0; }
    starmesh::graph::Coarsening::Size { 0: f0 } => { let _: usize = f0; }
    starmesh::graph::Coarsening::Bound {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq>() {} fn f() { g::<starmesh::graph::Coarsening>() } };
const _: () = { fn f(x: starmesh::graph::GraphError) { match x {
    starmesh::graph::GraphError::NoSuchNode { node: f0, nodes: f1 } => { let _: usize = f0; let _: usize = f1; }
    starmesh::graph::GraphError::BadWeight { from: f0, to: f1, weight: f2 } => { let _: usize = f0; let _: usize = f1; let _: f64 = f2; }
    starmesh::graph::GraphError::BadCoordinate { row: f0, column: f1, value: f2 } => { let _: usize = f0; let _: usize = f1; let _: f64 = f2; }
    starmesh::graph::GraphError::RaggedPoints { values: f0, columns: f1 } => { let _: usize = f0; let _: usize = f1; }
    starmesh::graph::GraphError::WrongLength { what: f0, expected: f1, found: f2 } => { let _: &'static str = f0; let _: usize = f1; let _: usize = f2; }
    starmesh::graph::GraphError::RepeatedTerminal { node: f0 } => { let _: usize = f0; }
    starmesh::graph::GraphError::BadArgument { name: f0, expected: f1 } => { let _: &'static str = f0; let _: &'static str = f1; }
    starmesh::graph::GraphError::TargetTooSmall { target: f0, least: f1 } => { let _: usize = f0; let _: usize = f1; }
    starmesh::graph::GraphError::TooLarge { what: f0, found: f1, limit: f2, advice: f3 } => { let _: &'static str = f0; let _: usize = f1; let _: usize = f2; let _: &'static str = f3; }
    starmesh::graph::GraphError::NoEigenvectors {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq + std::error::Error + std::fmt::Display>() {} fn f() { g::<starmesh::graph::GraphError>() } };
const _: () = { fn g<X: From<starmesh::graph::GraphError>>() {} fn f() { g::<starmesh::Error>() } };
const _: () = { fn f(x: starmesh::graph::Iterated) { match x {
    starmesh::graph::Iterated { scores: f0, converged: f1, error: f2, iterations: f3, .. } => { let _: starmesh::graph::Scores = f0; let _: bool = f1; let _: f64 = f2; let _: usize = f3; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq>() {} fn f() { g::<starmesh::graph::Iterated>() } };
const _: () = { fn f(x: starmesh::graph::Similarity) { match x {
    starmesh::graph::Similarity::Local {  } => { }
    starmesh::graph::Similarity::Gaussian { 0: f0 } => { let _: f64 = f0; }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Default>() {} fn f() { g::<starmesh::graph::Similarity>() } };
const _: () = { fn f(x: starmesh::graph::Scores) { match x {
    starmesh::graph::Scores { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Scores) -> usize { <starmesh::graph::Scores>::nodes(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Scores) -> usize { <starmesh::graph::Scores>::classes(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Scores) -> &'this [f64] { <starmesh::graph::Scores>::values(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Scores, a1: usize) -> &'this [f64] { <starmesh::graph::Scores>::row(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Scores, a1: usize) -> Option<usize> { <starmesh::graph::Scores>::class(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Scores, a1: Option<&[f64]>) -> Result<starmesh::graph::Scores, starmesh::graph::GraphError> { <starmesh::graph::Scores>::class_mass_normalised(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Scores) -> starmesh::graph::Scores { <starmesh::graph::Scores>::interpolated(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq>() {} fn f() { g::<starmesh::graph::Scores>() } };
const _: () = { fn f(x: starmesh::graph::Graph) { match x {
    starmesh::graph::Graph { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: &[Option<usize>]) -> Result<starmesh::graph::Coarse, starmesh::graph::GraphError> { <starmesh::graph::Graph>::coarsen_exactly(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: &[Option<usize>], a2: &starmesh::graph::Spectrum, a3: starmesh::graph::Coarsening) -> Result<starmesh::graph::Coarse, starmesh::graph::GraphError> { <starmesh::graph::Graph>::coarsen(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: &[Option<usize>]) -> Result<starmesh::graph::Scores, starmesh::graph::GraphError> { <starmesh::graph::Graph>::harmonic(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: &[usize]) -> Result<starmesh::graph::Graph, starmesh::graph::GraphError> { <starmesh::graph::Graph>::short_circuit(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: &[Option<usize>], a2: starmesh::graph::Stopping) -> Result<starmesh::graph::Iterated, starmesh::graph::GraphError> { <starmesh::graph::Graph>::harmonic_iterative(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: &[Option<usize>], a2: starmesh::graph::Stopping) -> Result<starmesh::graph::Iterated, starmesh::graph::GraphError> { <starmesh::graph::Graph>::poisson(a0, a1, a2) } };
const _: () = { fn f(a0: &[f64], a1: usize, a2: usize, a3: starmesh::graph::Similarity, a4: usize) -> Result<starmesh::graph::Graph, starmesh::graph::GraphError> { <starmesh::graph::Graph>::knn(a0, a1, a2, a3, a4) } };
const _: () = { fn f(a0: usize, a1: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<starmesh::graph::Graph, starmesh::graph::GraphError> { <starmesh::graph::Graph>::from_edges(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph) -> usize { <starmesh::graph::Graph>::nodes(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph) -> impl Iterator<Item = (usize, usize, f64)> + '_ { <starmesh::graph::Graph>::edges(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: usize) -> impl Iterator<Item = (usize, f64)> + Clone + '_ { <starmesh::graph::Graph>::neighbours(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: usize) -> f64 { <starmesh::graph::Graph>::degree(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: &[Option<usize>]) -> Result<Vec<(usize, usize, f64)>, starmesh::graph::GraphError> { <starmesh::graph::Graph>::absorbing_matrix(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::graph::Graph, a1: &[Option<usize>], a2: usize) -> Result<starmesh::graph::Spectrum, starmesh::graph::GraphError> { <starmesh::graph::Graph>::spectrum(a0, a1, a2) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq>() {} fn f() { g::<starmesh::graph::Graph>() } };
const _: () = { fn f(x: starmesh::graph::Eigenpair) { match x {
    starmesh::graph::Eigenpair { value: f0, vector: f1, .. } => { let _: f64 = f0; let _: Vec<f64> = f1; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq>() {} fn f() { g::<starmesh::graph::Eigenpair>() } };
const _: () = { fn f(x: starmesh::graph::Spectrum) { match x {
    starmesh::graph::Spectrum { unitary: f0, further: f1, .. } => { let _: Vec<starmesh::graph::Eigenpair> = f0; let _: Vec<starmesh::graph::Eigenpair> = f1; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq>() {} fn f() { g::<starmesh::graph::Spectrum>() } };
const _: () = { fn f(x: starmesh::graph::Stopping) { match x {
    starmesh::graph::Stopping { tolerance: f0, max_iterations: f1, .. } => { let _: f64 = f0; let _: usize = f1; }
} } };
const _: () = { fn f(a0: f64, a1: usize) -> starmesh::graph::Stopping { <starmesh::graph::Stopping>::new(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Default>() {} fn f() { g::<starmesh::graph::Stopping>() } };
const _: () = { fn f(x: starmesh::graph::TemporalGraph) { match x {
    starmesh::graph::TemporalGraph { .. } => { }
} } };
const _: () = { fn f(a0: usize) -> Result<starmesh::graph::TemporalGraph, starmesh::graph::GraphError> { <starmesh::graph::TemporalGraph>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::graph::TemporalGraph, a1: &[f64], a2: &[f64]) -> Result<Option<Vec<f64>>, starmesh::graph::GraphError> { <starmesh::graph::TemporalGraph>::push_unlabelled(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::graph::TemporalGraph, a1: &[f64], a2: usize) -> Result<(), starmesh::graph::GraphError> { <starmesh::graph::TemporalGraph>::push_labelled(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::graph::TemporalGraph, a1: f64) -> Result<(), starmesh::graph::GraphError> { <starmesh::graph::TemporalGraph>::fade(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::graph::TemporalGraph>() } };
const _: () = { const X: usize = starmesh::limits::MAX_CLASSES; };
const _: () = { const X: usize = starmesh::limits::MAX_CLASS_BYTES; };
const _: () = { const X: usize = starmesh::limits::MAX_KEYS; };
const _: () = { const X: usize = starmesh::limits::MAX_WIDTH; };
const _: () = { const X: f64 = starmesh::limits::MAX_VALUE; };
const _: () = { const X: usize = starmesh::limits::LEDGER_LABELS; };
const _: () = { fn f(x: starmesh::synthetic::Sample) { match x {
    starmesh::synthetic::Sample { values: f0, class: f1, is_labelled: f2, .. } => { let _: Vec<f64> = f0; let _: String = f1; let _: bool = f2; }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::synthetic::Sample) -> Option<&'this str> { <starmesh::synthetic::Sample>::label(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq>() {} fn f() { g::<starmesh::synthetic::Sample>() } };
const _: () = { fn f(x: starmesh::synthetic::Rings) { match x {
    starmesh::synthetic::Rings { .. } => { }
} } };
const _: () = { fn f() { let _: &[&str] = <starmesh::synthetic::Rings>::COLUMNS; } };
const _: () = { fn f(a0: usize, a1: usize, a2: u64) -> starmesh::synthetic::Rings { <starmesh::synthetic::Rings>::angular(a0, a1, a2) } };
const _: () = { fn f(a0: usize, a1: u64) -> starmesh::synthetic::Rings { <starmesh::synthetic::Rings>::random(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Iterator<Item = starmesh::synthetic::Sample>>() {} fn f() { g::<starmesh::synthetic::Rings>() } };
const _: () = { fn f(x: starmesh::synthetic::Sensor) { match x {
    starmesh::synthetic::Sensor { .. } => { }
} } };
const _: () = { fn f() { let _: &[&str] = <starmesh::synthetic::Sensor>::COLUMNS; } };
const _: () = { fn f(a0: u64) -> starmesh::synthetic::Sensor { <starmesh::synthetic::Sensor>::new(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Iterator<Item = starmesh::synthetic::Sample>>() {} fn f() { g::<starmesh::synthetic::Sensor>() } };
const _: () = { fn f<'a>(x: starmesh::Answer<'a>) { match x {
    starmesh::Answer { .. } => { }
} } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> u64 { <starmesh::Answer<'a>>::row(a0) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> Option<&'a str> { <starmesh::Answer<'a>>::prediction(a0) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> bool { <starmesh::Answer<'a>>::is_unknown(a0) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> Option<usize> { <starmesh::Answer<'a>>::class_index(a0) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> f64 { <starmesh::Answer<'a>>::confidence(a0) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> starmesh::Basis { <starmesh::Answer<'a>>::basis(a0) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> bool { <starmesh::Answer<'a>>::ask(a0) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> &'a [String] { <starmesh::Answer<'a>>::classes(a0) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh::Answer<'a>) -> &'this [f64] { <starmesh::Answer<'a>>::scores(a0) } };
const _: () = { fn g<'a, X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq>() {} fn f<'a>() { g::<starmesh::Answer<'a>>() } };
const _: () = { fn f(x: starmesh::Answers) { match x {
    starmesh::Answers { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::Answers) -> usize { <starmesh::Answers>::len(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Answers) -> bool { <starmesh::Answers>::is_empty(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Answers, a1: usize) -> Option<starmesh::Answer<'this>> { <starmesh::Answers>::get(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Answers) -> impl ExactSizeIterator<Item = starmesh::Answer<'this>> + DoubleEndedIterator { <starmesh::Answers>::iter(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Answers) -> impl Iterator<Item = (usize, starmesh::Event<'this>)> { <starmesh::Answers>::events(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default>() {} fn f() { g::<starmesh::Answers>() } };
const _: () = { fn f(a0: &str, a1: &str) -> bool { starmesh::same_class(a0, a1) } };
const _: () = { fn f(x: starmesh::Config) { match x {
    starmesh::Config { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> Option<usize> { <starmesh::Config>::window(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> bool { <starmesh::Config>::window_is_auto(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> starmesh::Method { <starmesh::Config>::method(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> f64 { <starmesh::Config>::memory(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> bool { <starmesh::Config>::drift(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> Option<f64> { <starmesh::Config>::ask(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> Option<f64> { <starmesh::Config>::min_confidence(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> usize { <starmesh::Config>::tau(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> usize { <starmesh::Config>::neighbours(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> Option<f64> { <starmesh::Config>::sigma(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> starmesh::Join { <starmesh::Config>::join(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> starmesh::ReadOut { <starmesh::Config>::read_out(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> Option<f64> { <starmesh::Config>::half_life(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> usize { <starmesh::Config>::hop(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> starmesh::WindowFeatures { <starmesh::Config>::window_features(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> bool { <starmesh::Config>::scale(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> bool { <starmesh::Config>::unit_length(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> Option<usize> { <starmesh::Config>::hold(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> Option<&'this str> { <starmesh::Config>::unknown(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> f64 { <starmesh::Config>::false_alarms(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> bool { <starmesh::Config>::freeze(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> Option<usize> { <starmesh::Config>::recent(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config) -> &'this starmesh::Options { <starmesh::Config>::options(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config, a1: &starmesh::Options) -> starmesh::Result<()> { <starmesh::Config>::confirm(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Config, a1: usize) -> usize { <starmesh::Config>::memory_bound(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + serde::Serialize + Default + TryFrom<starmesh::Options, Error = starmesh::Error>>() {} fn f() { g::<starmesh::Config>() } };
const _: () = { fn g<'de, X: serde::Deserialize<'de>>() {} fn f<'de>() { g::<starmesh::Config>() } };
const _: () = { fn f(x: starmesh::Join) { match x {
    starmesh::Join::Labels {  } => { }
    starmesh::Join::Window {  } => { }
    _ => { }
} } };
const _: () = { fn f() { let _: &[starmesh::Join] = <starmesh::Join>::ALL; } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + serde::Serialize + std::fmt::Display>() {} fn f() { g::<starmesh::Join>() } };
const _: () = { fn g<'de, X: serde::Deserialize<'de>>() {} fn f<'de>() { g::<starmesh::Join>() } };
const _: () = { fn f(x: starmesh::Method) { match x {
    starmesh::Method::Auto {  } => { }
    starmesh::Method::Tlp {  } => { }
    starmesh::Method::Swlp {  } => { }
    starmesh::Method::Lolp {  } => { }
    starmesh::Method::Qlp {  } => { }
    starmesh::Method::Ilp {  } => { }
    starmesh::Method::Cg {  } => { }
    _ => { }
} } };
const _: () = { fn f() { let _: &[starmesh::Method] = <starmesh::Method>::ALL; } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + serde::Serialize + std::fmt::Display>() {} fn f() { g::<starmesh::Method>() } };
const _: () = { fn g<'de, X: serde::Deserialize<'de>>() {} fn f<'de>() { g::<starmesh::Method>() } };
const _: () = { fn f(x: starmesh::OptionInfo) { match x {
    starmesh::OptionInfo { name: f0, help: f1, kind: f2, default: f3, range: f4, words: f5, methods: f6, .. } => { let _: &'static str = f0; let _: &'static str = f1; let _: starmesh::OptionKind = f2; let _: Option<String> = f3; let _: Option<std::ops::RangeInclusive<f64>> = f4; let _: &'static [&'static str] = f5; let _: &'static [starmesh::Method] = f6; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::OptionInfo>() } };
const _: () = { fn f(x: starmesh::OptionKind) { match x {
    starmesh::OptionKind::Flag {  } => { }
    starmesh::OptionKind::Count {  } => { }
    starmesh::OptionKind::Number {  } => { }
    starmesh::OptionKind::Choice { 0: f0 } => { let _: &'static [&'static str] = f0; }
    starmesh::OptionKind::Text {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<starmesh::OptionKind>() } };
const _: () = { fn f(x: starmesh::Options) { match x {
    starmesh::Options { .. } => { }
} } };
const _: () = { fn f(a0: starmesh::Options, a1: usize) -> starmesh::Options { <starmesh::Options>::window(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options) -> starmesh::Options { <starmesh::Options>::auto_window(a0) } };
const _: () = { fn f(a0: starmesh::Options, a1: starmesh::Method) -> starmesh::Options { <starmesh::Options>::method(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: f64) -> starmesh::Options { <starmesh::Options>::memory(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: bool) -> starmesh::Options { <starmesh::Options>::drift(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: f64) -> starmesh::Options { <starmesh::Options>::ask(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: f64) -> starmesh::Options { <starmesh::Options>::min_confidence(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: usize) -> starmesh::Options { <starmesh::Options>::tau(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: usize) -> starmesh::Options { <starmesh::Options>::neighbours(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: f64) -> starmesh::Options { <starmesh::Options>::sigma(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: starmesh::Join) -> starmesh::Options { <starmesh::Options>::join(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: starmesh::ReadOut) -> starmesh::Options { <starmesh::Options>::read_out(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: f64) -> starmesh::Options { <starmesh::Options>::half_life(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: usize) -> starmesh::Options { <starmesh::Options>::hop(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: starmesh::WindowFeatures) -> starmesh::Options { <starmesh::Options>::window_features(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: bool) -> starmesh::Options { <starmesh::Options>::scale(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: bool) -> starmesh::Options { <starmesh::Options>::unit_length(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: usize) -> starmesh::Options { <starmesh::Options>::hold(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: &str) -> starmesh::Options { <starmesh::Options>::unknown(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: f64) -> starmesh::Options { <starmesh::Options>::false_alarms(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: bool) -> starmesh::Options { <starmesh::Options>::freeze(a0, a1) } };
const _: () = { fn f(a0: starmesh::Options, a1: usize) -> starmesh::Options { <starmesh::Options>::recent(a0, a1) } };
const _: () = { fn f() -> starmesh::Options { <starmesh::Options>::new() } };
const _: () = { fn f() -> Vec<starmesh::OptionInfo> { <starmesh::Options>::catalogue() } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Options, a1: &str, a2: &str) -> starmesh::Result<()> { <starmesh::Options>::set(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Options) -> Vec<(&'static str, String)> { <starmesh::Options>::entries(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Options) -> starmesh::Result<starmesh::Config> { <starmesh::Options>::build(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default + PartialEq + serde::Serialize>() {} fn f() { g::<starmesh::Options>() } };
const _: () = { fn g<'de, X: serde::Deserialize<'de>>() {} fn f<'de>() { g::<starmesh::Options>() } };
const _: () = { fn g<X: TryFrom<starmesh::Options, Error = starmesh::Error>>() {} fn f() { g::<starmesh::Config>() } };
const _: () = { fn f(x: starmesh::ReadOut) { match x {
    starmesh::ReadOut::Harmonic {  } => { }
    starmesh::ReadOut::Mass {  } => { }
    _ => { }
} } };
const _: () = { fn f() { let _: &[starmesh::ReadOut] = <starmesh::ReadOut>::ALL; } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + serde::Serialize + std::fmt::Display>() {} fn f() { g::<starmesh::ReadOut>() } };
const _: () = { fn g<'de, X: serde::Deserialize<'de>>() {} fn f<'de>() { g::<starmesh::ReadOut>() } };
const _: () = { fn f(x: starmesh::WindowFeatures) { match x {
    starmesh::WindowFeatures::Bands {  } => { }
    starmesh::WindowFeatures::Raw {  } => { }
    starmesh::WindowFeatures::Differences {  } => { }
    _ => { }
} } };
const _: () = { fn f() { let _: &[starmesh::WindowFeatures] = <starmesh::WindowFeatures>::ALL; } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + serde::Serialize + std::fmt::Display>() {} fn f() { g::<starmesh::WindowFeatures>() } };
const _: () = { fn g<'de, X: serde::Deserialize<'de>>() {} fn f<'de>() { g::<starmesh::WindowFeatures>() } };
const _: () = { fn f(x: starmesh::Error) { match x {
    starmesh::Error::UnknownOption { name: f0 } => { let _: String = f0; }
    starmesh::Error::BadOption { name: f0, found: f1, expected: f2 } => { let _: &'static str = f0; let _: String = f1; let _: String = f2; }
    starmesh::Error::UnusedOption { name: f0, method: f1, used_by: f2 } => { let _: &'static str = f0; let _: starmesh::Method = f1; let _: String = f2; }
    starmesh::Error::OptionNeeds { name: f0, needs: f1 } => { let _: &'static str = f0; let _: &'static str = f1; }
    starmesh::Error::Contradiction { name: f0, given: f1, saved: f2 } => { let _: &'static str = f0; let _: String = f1; let _: String = f2; }
    starmesh::Error::Length { what: f0, expected: f1, found: f2 } => { let _: &'static str = f0; let _: usize = f1; let _: usize = f2; }
    starmesh::Error::NoColumns {  } => { }
    starmesh::Error::TooLarge { what: f0, limit: f1 } => { let _: &'static str = f0; let _: usize = f1; }
    starmesh::Error::BadValue { row: f0, column: f1, value: f2 } => { let _: usize = f0; let _: usize = f1; let _: f64 = f2; }
    starmesh::Error::BadClass { row: f0 } => { let _: usize = f0; }
    starmesh::Error::TooManyClasses { row: f0 } => { let _: usize = f0; }
    starmesh::Error::TooManyKeys { row: f0 } => { let _: usize = f0; }
    starmesh::Error::ReservedClass { row: f0, name: f1 } => { let _: usize = f0; let _: String = f1; }
    starmesh::Error::FutureRow { row: f0, next: f1 } => { let _: u64 = f0; let _: u64 = f1; }
    starmesh::Error::BackwardRange { first: f0, last: f1 } => { let _: u64 = f0; let _: u64 = f1; }
    starmesh::Error::NothingToScore {  } => { }
    starmesh::Error::UnknownKey { key: f0 } => { let _: String = f0; }
    starmesh::Error::ForgottenRow { row: f0, oldest: f1 } => { let _: u64 = f0; let _: Option<u64> = f1; }
    starmesh::Error::BadClassName {  } => { }
    starmesh::Error::UnknownClass { name: f0 } => { let _: String = f0; }
    starmesh::Error::UnknownLabel { id: f0 } => { let _: u64 = f0; }
    starmesh::Error::FoldedLabel { id: f0 } => { let _: u64 = f0; }
    starmesh::Error::Snapshot { 0: f0 } => { let _: starmesh::SnapshotError = f0; }
    starmesh::Error::Graph { 0: f0 } => { let _: starmesh::graph::GraphError = f0; }
    _ => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::Error) -> Option<usize> { <starmesh::Error>::row(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Error) -> String { <starmesh::Error>::cause(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Error, a1: impl Fn(&str) -> String) -> String { <starmesh::Error>::worded(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + std::error::Error + std::fmt::Display + From<starmesh::SnapshotError> + From<starmesh::graph::GraphError>>() {} fn f() { g::<starmesh::Error>() } };
const _: () = { use starmesh::Result; };
const _: () = { fn f(x: starmesh::SnapshotError) { match x {
    starmesh::SnapshotError::Foreign {  } => { }
    starmesh::SnapshotError::Truncated { found: f0 } => { let _: usize = f0; }
    starmesh::SnapshotError::Damaged {  } => { }
    starmesh::SnapshotError::Newer { what: f0 } => { let _: String = f0; }
    starmesh::SnapshotError::Invalid { section: f0 } => { let _: &'static str = f0; }
    starmesh::SnapshotError::Keyed {  } => { }
    starmesh::SnapshotError::NotKeyed {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + std::error::Error + std::fmt::Display>() {} fn f() { g::<starmesh::SnapshotError>() } };
const _: () = { fn g<X: From<starmesh::SnapshotError>>() {} fn f() { g::<starmesh::Error>() } };
const _: () = { fn f(x: starmesh::Fleet) { match x {
    starmesh::Fleet { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: &str, a2: u64, a3: &str) -> starmesh::Result<()> { <starmesh::Fleet>::teach(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: &str, a2: std::ops::RangeInclusive<u64>, a3: &str) -> starmesh::Result<()> { <starmesh::Fleet>::teach_range(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Fleet) -> impl DoubleEndedIterator<Item = starmesh::Label<'this>> { <starmesh::Fleet>::labels(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: &str, a2: impl FnMut(u64) -> Option<String>) { <starmesh::Fleet>::stamp_labels(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: &str, a2: u64) -> starmesh::Result<()> { <starmesh::Fleet>::retract(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: &str, a2: &str) -> starmesh::Result<()> { <starmesh::Fleet>::rename(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: &str) -> starmesh::Result<()> { <starmesh::Fleet>::remove(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Fleet) -> Vec<u8> { <starmesh::Fleet>::to_bytes(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Fleet, a1: impl std::io::Write + std::io::Seek) -> std::io::Result<()> { <starmesh::Fleet>::write_to(a0, a1) } };
const _: () = { fn f(a0: &[u8]) -> starmesh::Result<starmesh::Fleet> { <starmesh::Fleet>::from_bytes(a0) } };
const _: () = { fn f(a0: &starmesh::Model) -> starmesh::Fleet { <starmesh::Fleet>::new(a0) } };
const _: () = { fn f(a0: &starmesh::Model) -> starmesh::Fleet { <starmesh::Fleet>::sharing_labels(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Fleet) -> bool { <starmesh::Fleet>::shares_labels(a0) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this mut starmesh::Fleet, a1: &[&str], a2: &[T], a3: usize, a4: &[Option<&str>]) -> starmesh::Result<starmesh::Answers> { <starmesh::Fleet>::observe_many(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this mut starmesh::Fleet, a1: &[&str], a2: &[T], a3: usize, a4: &[Option<&str>]) -> starmesh::Result<starmesh::Answers> { <starmesh::Fleet>::observe_ranges(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: &str) { <starmesh::Fleet>::interrupt(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet) { <starmesh::Fleet>::skip(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Fleet) -> u64 { <starmesh::Fleet>::rows(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Fleet) -> &'this starmesh::Model { <starmesh::Fleet>::template(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: Vec<String>) -> starmesh::Result<()> { <starmesh::Fleet>::set_column_names(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: &str, a2: Vec<u8>) { <starmesh::Fleet>::attach(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: bool) { <starmesh::Fleet>::set_frozen(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Fleet, a1: usize) { <starmesh::Fleet>::set_threads(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Fleet, a1: &str) -> Option<&'this starmesh::Model> { <starmesh::Fleet>::get(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Fleet) -> impl ExactSizeIterator<Item = (&'this str, &'this starmesh::Model)> { <starmesh::Fleet>::iter(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::Fleet>() } };
const _: () = { fn f(x: starmesh::Choice) { match x {
    starmesh::Choice::Recording { window: f0, hop: f1, reach: f2, columns: f3, .. } => { let _: usize = f0; let _: usize = f1; let _: usize = f2; let _: Vec<usize> = f3; }
    starmesh::Choice::Table {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display>() {} fn f() { g::<starmesh::Choice>() } };
const _: () = { fn f(x: starmesh::Basis) { match x {
    starmesh::Basis::Given {  } => { }
    starmesh::Basis::Graph {  } => { }
    starmesh::Basis::Nearest {  } => { }
    starmesh::Basis::None {  } => { }
    _ => { }
} } };
const _: () = { fn f(a0: starmesh::Basis) -> &'static str { <starmesh::Basis>::as_str(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display>() {} fn f() { g::<starmesh::Basis>() } };
const _: () = { fn f(x: starmesh::Reason) { match x {
    starmesh::Reason { column: f0, shift: f1, deviations: f2, .. } => { let _: usize = f0; let _: starmesh::Shift = f1; let _: f64 = f2; }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq>() {} fn f() { g::<starmesh::Reason>() } };
const _: () = { fn f(x: starmesh::Shift) { match x {
    starmesh::Shift::Higher {  } => { }
    starmesh::Shift::Lower {  } => { }
    starmesh::Shift::VariesMore {  } => { }
    starmesh::Shift::VariesLess {  } => { }
    starmesh::Shift::OtherPattern {  } => { }
    _ => { }
} } };
const _: () = { fn f(a0: starmesh::Shift) -> &'static str { <starmesh::Shift>::as_str(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display>() {} fn f() { g::<starmesh::Shift>() } };
const _: () = { fn f<'a>(x: starmesh::Label<'a>) { match x {
    starmesh::Label { id: f0, key: f1, first: f2, last: f3, class: f4, is_range: f5, is_doubted: f6, first_time: f7, last_time: f8, .. } => { let _: u64 = f0; let _: Option<&'a str> = f1; let _: u64 = f2; let _: u64 = f3; let _: &'a str = f4; let _: bool = f5; let _: bool = f6; let _: Option<&'a str> = f7; let _: Option<&'a str> = f8; }
} } };
const _: () = { fn g<'a, X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq>() {} fn f<'a>() { g::<starmesh::Label<'a>>() } };
const _: () = { fn f(x: starmesh::Model) { match x {
    starmesh::Model { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: u64, a2: &str) -> starmesh::Result<()> { <starmesh::Model>::teach(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: std::ops::RangeInclusive<u64>, a2: &str) -> starmesh::Result<()> { <starmesh::Model>::teach_range(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> impl DoubleEndedIterator<Item = starmesh::Label<'this>> { <starmesh::Model>::labels(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: impl FnMut(u64) -> Option<String>) { <starmesh::Model>::stamp_labels(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: u64) -> starmesh::Result<()> { <starmesh::Model>::retract(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: &str, a2: &str) -> starmesh::Result<()> { <starmesh::Model>::rename(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: &str) -> starmesh::Result<()> { <starmesh::Model>::remove(a0, a1) } };
const _: () = { fn f(a0: &[u8], a1: usize) -> starmesh::Result<starmesh::Model> { <starmesh::Model>::from_bytes_within(a0, a1) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this mut starmesh::Model, a1: &[T], a2: Option<&str>) -> starmesh::Result<starmesh::Answer<'this>> { <starmesh::Model>::observe(a0, a1, a2) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this mut starmesh::Model, a1: &[T], a2: usize, a3: &[Option<&str>]) -> starmesh::Result<starmesh::Answers> { <starmesh::Model>::observe_many(a0, a1, a2, a3) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this mut starmesh::Model, a1: &[T], a2: usize, a3: &[Option<&str>]) -> starmesh::Result<starmesh::Answers> { <starmesh::Model>::observe_ranges(a0, a1, a2, a3) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this starmesh::Model, a1: &[T]) -> starmesh::Result<starmesh::Answer<'this>> { <starmesh::Model>::predict(a0, a1) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this starmesh::Model, a1: &[T], a2: usize) -> starmesh::Result<starmesh::Answers> { <starmesh::Model>::predict_many(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> Vec<u8> { <starmesh::Model>::to_bytes(a0) } };
const _: () = { fn f(a0: &[u8]) -> starmesh::Result<starmesh::Model> { <starmesh::Model>::from_bytes(a0) } };
const _: () = { fn f(a0: starmesh::Config) -> starmesh::Model { <starmesh::Model>::new(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model) { <starmesh::Model>::interrupt(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> Option<starmesh::Event<'this>> { <starmesh::Model>::event(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model) { <starmesh::Model>::skip(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> starmesh::Model { <starmesh::Model>::fork(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> &'this starmesh::Config { <starmesh::Model>::config(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> &'this [String] { <starmesh::Model>::classes(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> u64 { <starmesh::Model>::rows(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> u64 { <starmesh::Model>::labelled_rows(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> Option<usize> { <starmesh::Model>::width(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> &'this [String] { <starmesh::Model>::column_names(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: Vec<String>) -> starmesh::Result<()> { <starmesh::Model>::set_column_names(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> impl DoubleEndedIterator<Item = u64> { <starmesh::Model>::asked(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> Option<u64> { <starmesh::Model>::oldest_kept(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> Vec<starmesh::Warning> { <starmesh::Model>::warnings(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: bool) { <starmesh::Model>::set_frozen(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: usize) { <starmesh::Model>::set_threads(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh::Model, a1: &str, a2: Vec<u8>) { <starmesh::Model>::attach(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model, a1: &str) -> Option<&'this [u8]> { <starmesh::Model>::attachment(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh::Model) -> Option<starmesh::Choice> { <starmesh::Model>::choice(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::Model>() } };
const _: () = { fn f(x: starmesh::Propagated) { match x {
    starmesh::Propagated { answers: f0, warnings: f1, choice: f2, .. } => { let _: starmesh::Answers = f0; let _: Vec<starmesh::Warning> = f1; let _: Option<starmesh::Choice> = f2; }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::Propagated) -> impl ExactSizeIterator<Item = starmesh::Event<'this>> { <starmesh::Propagated>::events(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::Propagated>() } };
const _: () = { fn f(x: starmesh::Propagator) { match x {
    starmesh::Propagator { .. } => { }
} } };
const _: () = { fn f() { let _: &[&str] = <starmesh::Propagator>::OPTIONS; } };
const _: () = { fn f(a0: &starmesh::Options) -> starmesh::Result<starmesh::Propagator> { <starmesh::Propagator>::new(a0) } };
const _: () = { fn f(a0: starmesh::Propagator, a1: starmesh::Solver) -> starmesh::Propagator { <starmesh::Propagator>::solver(a0, a1) } };
const _: () = { fn f(a0: starmesh::Propagator, a1: Vec<(String, f64)>) -> starmesh::Propagator { <starmesh::Propagator>::priors(a0, a1) } };
const _: () = { fn f(a0: starmesh::Propagator, a1: bool) -> starmesh::Propagator { <starmesh::Propagator>::ranges(a0, a1) } };
const _: () = { fn f(a0: starmesh::Propagator, a1: usize) -> starmesh::Propagator { <starmesh::Propagator>::threads(a0, a1) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this starmesh::Propagator, a1: &[T], a2: usize, a3: &[Option<&str>]) -> starmesh::Result<starmesh::Propagated> { <starmesh::Propagator>::propagate(a0, a1, a2, a3) } };
const _: () = { fn f<'this, T: starmesh::Value>(a0: &'this starmesh::Propagator, a1: &[T], a2: usize, a3: &[Option<&str>], a4: &[(usize, usize)]) -> starmesh::Result<starmesh::Propagated> { <starmesh::Propagator>::propagate_apart(a0, a1, a2, a3, a4) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<starmesh::Propagator>() } };
const _: () = { fn f(x: starmesh::Solver) { match x {
    starmesh::Solver::Spread {  } => { }
    starmesh::Solver::Harmonic {  } => { }
    starmesh::Solver::Mass {  } => { }
    starmesh::Solver::Interpolated {  } => { }
    starmesh::Solver::Poisson {  } => { }
    _ => { }
} } };
const _: () = { fn f() { let _: &[starmesh::Solver] = <starmesh::Solver>::ALL; } };
const _: () = { fn f(a0: starmesh::Solver) -> &'static str { <starmesh::Solver>::as_str(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::hash::Hash + std::fmt::Display + std::str::FromStr<Err = starmesh::Error>>() {} fn f() { g::<starmesh::Solver>() } };
const _: () = { use starmesh::Value; };
const _: () = { fn f<'a>(x: starmesh::Event<'a>) { match x {
    starmesh::Event { start: f0, end: f1, class: f2, confidence: f3, .. } => { let _: u64 = f0; let _: Option<u64> = f1; let _: &'a str = f2; let _: f64 = f3; }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::Event<'_>) -> impl Iterator<Item = starmesh::Reason> + use<> { <starmesh::Event<'_>>::reasons(a0) } };
const _: () = { fn g<'a, X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq>() {} fn f<'a>() { g::<starmesh::Event<'a>>() } };
const _: () = { fn f(x: starmesh::Warning) { match x {
    starmesh::Warning::SigmaTooSmall { sigma: f0, isolated: f1, better: f2, .. } => { let _: f64 = f0; let _: f64 = f1; let _: f64 = f2; }
    starmesh::Warning::LookalikeClasses { 0: f0, 1: f1 } => { let _: String = f0; let _: String = f1; }
    starmesh::Warning::OneClass { 0: f0 } => { let _: String = f0; }
    starmesh::Warning::ShortMark { first: f0, last: f1, class: f2, wanted: f3, .. } => { let _: u64 = f0; let _: u64 = f1; let _: String = f2; let _: usize = f3; }
    starmesh::Warning::Drifting {  } => { }
    starmesh::Warning::DoubtedLabels {  } => { }
    starmesh::Warning::FlatSolution {  } => { }
    starmesh::Warning::StoppedEarly { iterations: f0, error: f1, .. } => { let _: usize = f0; let _: f64 = f1; }
    _ => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh::Warning, a1: impl Fn(&str) -> String) -> String { <starmesh::Warning>::worded(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + std::fmt::Display>() {} fn f() { g::<starmesh::Warning>() } };
const _: () = { fn f(x: starmesh_io::Batch) { match x {
    starmesh_io::Batch { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Batch) -> usize { <starmesh_io::Batch>::len(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Batch) -> bool { <starmesh_io::Batch>::is_empty(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Batch) -> usize { <starmesh_io::Batch>::width(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Batch) -> &'this [f64] { <starmesh_io::Batch>::values(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Batch) -> Option<usize> { <starmesh_io::Batch>::time_cell(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Batch) -> impl ExactSizeIterator<Item = starmesh_io::Row<'this>> + Clone { <starmesh_io::Batch>::rows(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Batch) -> impl Iterator<Item = starmesh_io::Row<'this>> + Clone { <starmesh_io::Batch>::usable_rows(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Batch, a1: std::ops::Range<usize>) -> (impl Iterator<Item = starmesh_io::Row<'this>> + Clone, &'this [f64]) { <starmesh_io::Batch>::part(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Default>() {} fn f() { g::<starmesh_io::Batch>() } };
const _: () = { fn f<'a>(x: starmesh_io::Row<'a>) { match x {
    starmesh_io::Row { .. } => { }
} } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>) -> u64 { <starmesh_io::Row<'a>>::number(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>) -> Option<&'a [f64]> { <starmesh_io::Row<'a>>::features(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>) -> Option<&'a str> { <starmesh_io::Row<'a>>::label(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>) -> Option<&'a str> { <starmesh_io::Row<'a>>::key(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>) -> bool { <starmesh_io::Row<'a>>::follows_break(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>) -> Option<&'a str> { <starmesh_io::Row<'a>>::time(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>) -> Option<f64> { <starmesh_io::Row<'a>>::seconds(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>) -> impl Iterator<Item = &'a str> { <starmesh_io::Row<'a>>::passed(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::Row<'a>, a1: impl std::fmt::Display) -> starmesh_io::Error { <starmesh_io::Row<'a>>::error(a0, a1) } };
const _: () = { fn g<'a, X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy>() {} fn f<'a>() { g::<starmesh_io::Row<'a>>() } };
const _: () = { fn g<'a, X: From<starmesh_io::Row<'a>>>() {} fn f<'a>() { g::<starmesh_io::Whereabouts<'a>>() } };
const _: () = { fn f(x: starmesh_io::Checkpoint) { match x {
    starmesh_io::Checkpoint { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> Vec<u8> { <starmesh_io::Checkpoint>::to_bytes(a0) } };
const _: () = { fn f(a0: &[u8]) -> Result<starmesh_io::Checkpoint, starmesh_io::Error> { <starmesh_io::Checkpoint>::from_bytes(a0) } };
const _: () = { fn f(a0: &[String]) -> starmesh_io::Checkpoint { <starmesh_io::Checkpoint>::of_features(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> u64 { <starmesh_io::Checkpoint>::rows(a0) } };
const _: () = { fn f(a0: starmesh_io::Checkpoint, a1: u64) -> starmesh_io::Checkpoint { <starmesh_io::Checkpoint>::at_row(a0, a1) } };
const _: () = { fn f(a0: starmesh_io::Checkpoint) -> starmesh_io::Checkpoint { <starmesh_io::Checkpoint>::for_new_stream(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> Option<&'this str> { <starmesh_io::Checkpoint>::key_column(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> Option<&'this str> { <starmesh_io::Checkpoint>::time_column(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> Option<&'this str> { <starmesh_io::Checkpoint>::background(a0) } };
const _: () = { fn f(a0: starmesh_io::Checkpoint, a1: &str) -> starmesh_io::Checkpoint { <starmesh_io::Checkpoint>::with_background(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> Option<&'this str> { <starmesh_io::Checkpoint>::label_column(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> &'this [String] { <starmesh_io::Checkpoint>::unlabelled(a0) } };
const _: () = { fn f(a0: starmesh_io::Checkpoint, a1: Option<&str>, a2: Option<&str>, a3: &[String]) -> starmesh_io::Checkpoint { <starmesh_io::Checkpoint>::with_roles(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> Option<String> { <starmesh_io::Checkpoint>::describe_columns(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> bool { <starmesh_io::Checkpoint>::has_times(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Checkpoint) -> impl Iterator<Item = (usize, f64)> { <starmesh_io::Checkpoint>::shifts(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Default>() {} fn f() { g::<starmesh_io::Checkpoint>() } };
const _: () = { fn f(a0: &str) -> bool { starmesh_io::is_bookkeeping(a0) } };
const _: () = { fn f(x: starmesh_io::ColumnRole) { match x {
    starmesh_io::ColumnRole::Feature {  } => { }
    starmesh_io::ColumnRole::Label {  } => { }
    starmesh_io::ColumnRole::Key {  } => { }
    starmesh_io::ColumnRole::Time {  } => { }
    starmesh_io::ColumnRole::Passed {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq>() {} fn f() { g::<starmesh_io::ColumnRole>() } };
const _: () = { fn f(x: starmesh_io::Content) { match x {
    starmesh_io::Content::Numbers {  } => { }
    starmesh_io::Content::Vector { 0: f0 } => { let _: usize = f0; }
    starmesh_io::Content::Text {  } => { }
    starmesh_io::Content::Times {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq>() {} fn f() { g::<starmesh_io::Content>() } };
const _: () = { fn f(a0: &[(impl AsRef<str>, starmesh_io::Content)], a1: &starmesh_io::Options) -> Result<Vec<starmesh_io::ColumnRole>, starmesh_io::Error> { starmesh_io::assign_roles(a0, a1) } };
const _: () = { fn f(x: starmesh_io::Decoder) { match x {
    starmesh_io::Decoder { .. } => { }
} } };
const _: () = { fn f(a0: Vec<starmesh_io::Input>, a1: &starmesh_io::Options, a2: Option<starmesh_io::Checkpoint>) -> Result<starmesh_io::Decoder, starmesh_io::Error> { <starmesh_io::Decoder>::open(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Decoder, a1: &mut starmesh_io::Batch) -> Result<bool, starmesh_io::Error> { <starmesh_io::Decoder>::read(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Decoder) -> &'this starmesh_io::Stream { <starmesh_io::Decoder>::stream(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Decoder) -> &'this mut starmesh_io::Stream { <starmesh_io::Decoder>::stream_mut(a0) } };
const _: () = { fn g<X: Send + Unpin>() {} fn f() { g::<starmesh_io::Decoder>() } };
const _: () = { fn f(x: starmesh_io::Error) { match x {
    starmesh_io::Error { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Error) -> starmesh_io::ErrorKind { <starmesh_io::Error>::kind(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Error) -> &'this starmesh_io::Message { <starmesh_io::Error>::message(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + From<std::io::Error> + std::fmt::Display + std::error::Error>() {} fn f() { g::<starmesh_io::Error>() } };
const _: () = { fn f(x: starmesh_io::ErrorKind) { match x {
    starmesh_io::ErrorKind::Data {  } => { }
    starmesh_io::ErrorKind::BadRow {  } => { }
    starmesh_io::ErrorKind::Usage {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq>() {} fn f() { g::<starmesh_io::ErrorKind>() } };
const _: () = { fn f(x: starmesh_io::Input) { match x {
    starmesh_io::Input { .. } => { }
} } };
const _: () = { fn f(a0: impl Into<std::path::PathBuf>) -> starmesh_io::Input { <starmesh_io::Input>::path(a0) } };
const _: () = { fn f(a0: impl Into<String>, a1: impl std::io::Read + Send + 'static) -> starmesh_io::Input { <starmesh_io::Input>::stream(a0, a1) } };
const _: () = { fn f(a0: impl Into<String>, a1: impl AsRef<[u8]> + Send + Sync + 'static) -> starmesh_io::Input { <starmesh_io::Input>::bytes(a0, a1) } };
const _: () = { fn f(a0: impl Into<String>) -> starmesh_io::Input { <starmesh_io::Input>::camera(a0) } };
const _: () = { fn g<X: Send + Unpin>() {} fn f() { g::<starmesh_io::Input>() } };
const _: () = { fn f(x: starmesh_io::Message) { match x {
    starmesh_io::Message { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Message) -> Option<&'this str> { <starmesh_io::Message>::file(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Message) -> Option<starmesh_io::Position> { <starmesh_io::Message>::position(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Message) -> Option<&'this str> { <starmesh_io::Message>::column(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Message) -> impl Iterator<Item = &'this str> { <starmesh_io::Message>::options(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Message) -> bool { <starmesh_io::Message>::is_routine(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Message, a1: impl Fn(&str) -> String) -> String { <starmesh_io::Message>::cause(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Message, a1: impl Fn(&str) -> String) -> String { <starmesh_io::Message>::worded(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Default + PartialEq + Eq + std::fmt::Display>() {} fn f() { g::<starmesh_io::Message>() } };
const _: () = { fn f(x: starmesh_io::Position) { match x {
    starmesh_io::Position::Line { 0: f0 } => { let _: u64 = f0; }
    starmesh_io::Position::Row { 0: f0 } => { let _: u64 = f0; }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + PartialOrd + Ord + Default + std::fmt::Display>() {} fn f() { g::<starmesh_io::Position>() } };
const _: () = { fn f(x: starmesh_io::BadRows) { match x {
    starmesh_io::BadRows::Stop {  } => { }
    starmesh_io::BadRows::Skip {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + Default + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::BadRows>() } };
const _: () = { fn f(x: starmesh_io::DateOrder) { match x {
    starmesh_io::DateOrder::DayFirst {  } => { }
    starmesh_io::DateOrder::MonthFirst {  } => { }
    starmesh_io::DateOrder::YearFirst {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::DateOrder>() } };
const _: () = { fn f(x: starmesh_io::Decimal) { match x {
    starmesh_io::Decimal::Point {  } => { }
    starmesh_io::Decimal::Comma {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::Decimal>() } };
const _: () = { fn f(x: starmesh_io::Format) { match x {
    starmesh_io::Format::Csv {  } => { }
    starmesh_io::Format::JsonLines {  } => { }
    starmesh_io::Format::Parquet {  } => { }
    starmesh_io::Format::Npy {  } => { }
    starmesh_io::Format::Arff {  } => { }
    starmesh_io::Format::Wfdb {  } => { }
    starmesh_io::Format::Images {  } => { }
    starmesh_io::Format::Wav {  } => { }
    starmesh_io::Format::Flac {  } => { }
    starmesh_io::Format::Edf {  } => { }
    starmesh_io::Format::Video {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::Format>() } };
const _: () = { fn f(x: starmesh_io::ImageSize) { match x {
    starmesh_io::ImageSize { .. } => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + Default + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::ImageSize>() } };
const _: () = { fn f(x: starmesh_io::Missing) { match x {
    starmesh_io::Missing::Last {  } => { }
    starmesh_io::Missing::Error {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + Default + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::Missing>() } };
const _: () = { fn f(x: starmesh_io::Options) { match x {
    starmesh_io::Options { format: f0, encoding: f1, separator: f2, decimal: f3, header_line: f4, units_row: f5, date_order: f6, label_column: f7, unlabelled: f8, features: f9, ignore: f10, key: f11, key_from_name: f12, time_column: f13, rate: f14, start: f15, newest_first: f16, series: f17, label_offset: f18, time_zone: f19, missing_values: f20, open_keys: f21, late_numbers: f22, labels: f23, ranges: f24, background: f25, reviewed: f26, windowed: f27, max_gap: f28, beats: f29, missing: f30, bad_rows: f31, annotator: f32, image_size: f33, embed: f34, patches: f35, fps: f36, thumbnails: f37, threads: f38, quiet: f39, fully_labelled: f40, needs_rate: f41, confined: f42, .. } => { let _: Option<starmesh_io::Format> = f0; let _: Option<String> = f1; let _: Option<starmesh_io::Separator> = f2; let _: Option<starmesh_io::Decimal> = f3; let _: Option<u64> = f4; let _: bool = f5; let _: Option<starmesh_io::DateOrder> = f6; let _: Option<String> = f7; let _: Vec<String> = f8; let _: Vec<String> = f9; let _: Vec<String> = f10; let _: Option<String> = f11; let _: Option<String> = f12; let _: Option<String> = f13; let _: Option<f64> = f14; let _: Option<String> = f15; let _: bool = f16; let _: Option<String> = f17; let _: Option<f64> = f18; let _: Option<String> = f19; let _: Vec<String> = f20; let _: bool = f21; let _: bool = f22; let _: Option<std::path::PathBuf> = f23; let _: bool = f24; let _: Option<String> = f25; let _: Option<String> = f26; let _: bool = f27; let _: Option<f64> = f28; let _: bool = f29; let _: starmesh_io::Missing = f30; let _: starmesh_io::BadRows = f31; let _: Option<String> = f32; let _: Option<starmesh_io::ImageSize> = f33; let _: Option<String> = f34; let _: bool = f35; let _: Option<f64> = f36; let _: bool = f37; let _: Option<std::num::NonZeroUsize> = f38; let _: bool = f39; let _: bool = f40; let _: bool = f41; let _: bool = f42; }
} } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Options, a1: &str, a2: &str) -> Result<(), starmesh_io::Error> { <starmesh_io::Options>::set(a0, a1, a2) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Default>() {} fn f() { g::<starmesh_io::Options>() } };
const _: () = { fn f(x: starmesh_io::Separator) { match x {
    starmesh_io::Separator::Tab {  } => { }
    starmesh_io::Separator::Semicolon {  } => { }
    starmesh_io::Separator::Comma {  } => { }
    starmesh_io::Separator::Bar {  } => { }
    starmesh_io::Separator::Spaces {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::Separator>() } };
const _: () = { fn f<'a>(x: starmesh_io::EventLine<'a>) { match x {
    starmesh_io::EventLine { .. } => { }
} } };
const _: () = { fn f<'a>(a0: starmesh_io::Whereabouts<'a>, a1: starmesh_io::Whereabouts<'_>, a2: &'a str, a3: f64) -> starmesh_io::EventLine<'a> { <starmesh_io::EventLine<'a>>::between(a0, a1, a2, a3) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh_io::EventLine<'a>) -> Option<starmesh_io::Mark> { <starmesh_io::EventLine<'a>>::to_mark(a0) } };
const _: () = { fn f<'a>(a0: starmesh_io::EventLine<'a>, a1: Vec<starmesh_io::EventReason>) -> starmesh_io::EventLine<'a> { <starmesh_io::EventLine<'a>>::with_reasons(a0, a1) } };
const _: () = { fn f<'a>(a0: starmesh_io::OutputFormat, a1: &mut impl std::io::Write) -> std::io::Result<()> { <starmesh_io::EventLine<'a>>::write_header(a0, a1) } };
const _: () = { fn f<'a>(a0: starmesh_io::OutputFormat, a1: &mut impl std::io::Write) -> std::io::Result<()> { <starmesh_io::EventLine<'a>>::write_header_with_reasons(a0, a1) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh_io::EventLine<'a>, a1: starmesh_io::OutputFormat, a2: &mut impl std::io::Write) -> std::io::Result<()> { <starmesh_io::EventLine<'a>>::write(a0, a1, a2) } };
const _: () = { fn g<'a, X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + serde::Serialize>() {} fn f<'a>() { g::<starmesh_io::EventLine<'a>>() } };
const _: () = { fn f(x: starmesh_io::EventLog) { match x {
    starmesh_io::EventLog { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::EventLog, a1: starmesh_io::Row<'_>) { <starmesh_io::EventLog>::start(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::EventLog, a1: starmesh_io::Whereabouts<'_>) { <starmesh_io::EventLog>::start_at(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::EventLog, a1: Option<&str>, a2: u64, a3: u64) { <starmesh_io::EventLog>::adopt(a0, a1, a2, a3) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::EventLog, a1: starmesh_io::Row<'_>) { <starmesh_io::EventLog>::pass(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::EventLog, a1: starmesh_io::Whereabouts<'_>) { <starmesh_io::EventLog>::pass_at(a0, a1) } };
const _: () = { fn f<'this, 'a>(a0: &'this starmesh_io::EventLog, a1: Option<&'a str>, a2: &'a str, a3: f64, a4: bool) -> starmesh_io::EventLine<'a> { <starmesh_io::EventLog>::line(a0, a1, a2, a3, a4) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::EventLog) -> Vec<u8> { <starmesh_io::EventLog>::to_bytes(a0) } };
const _: () = { fn f(a0: &[u8]) -> Result<starmesh_io::EventLog, starmesh_io::Error> { <starmesh_io::EventLog>::from_bytes(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Default>() {} fn f() { g::<starmesh_io::EventLog>() } };
const _: () = { fn f(x: starmesh_io::EventReason) { match x {
    starmesh_io::EventReason { column: f0, shift: f1, deviations: f2, .. } => { let _: String = f0; let _: &'static str = f1; let _: f64 = f2; }
} } };
const _: () = { fn f(a0: String, a1: &'static str, a2: f64) -> starmesh_io::EventReason { <starmesh_io::EventReason>::new(a0, a1, a2) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq + serde::Serialize + std::fmt::Display>() {} fn f() { g::<starmesh_io::EventReason>() } };
const _: () = { fn f<'a>(x: starmesh_io::Whereabouts<'a>) { match x {
    starmesh_io::Whereabouts { key: f0, row: f1, time: f2, .. } => { let _: Option<&'a str> = f0; let _: u64 = f1; let _: Option<&'a str> = f2; }
} } };
const _: () = { fn f<'a>(a0: Option<&'a str>, a1: u64, a2: Option<&'a str>) -> starmesh_io::Whereabouts<'a> { <starmesh_io::Whereabouts<'a>>::new(a0, a1, a2) } };
const _: () = { fn g<'a, X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + From<starmesh_io::Row<'a>>>() {} fn f<'a>() { g::<starmesh_io::Whereabouts<'a>>() } };
const _: () = { fn f<'a>(a0: starmesh_io::Input, a1: &starmesh_io::Options, a2: &starmesh_io::Checkpoint, a3: impl Fn(u64) -> starmesh_io::Verdict<'a>, a4: &mut impl std::io::Write) -> Result<(), starmesh_io::Error> { starmesh_io::write_extended(a0, a1, a2, a3, a4) } };
const _: () = { fn f(x: starmesh_io::Mark) { match x {
    starmesh_io::Mark { .. } => { }
} } };
const _: () = { fn f(a0: impl Into<String>, a1: u64, a2: u64) -> starmesh_io::Mark { <starmesh_io::Mark>::new(a0, a1, a2) } };
const _: () = { fn f(a0: impl Into<String>, a1: u64) -> starmesh_io::Mark { <starmesh_io::Mark>::row(a0, a1) } };
const _: () = { fn f(a0: starmesh_io::Mark, a1: impl Into<String>) -> starmesh_io::Mark { <starmesh_io::Mark>::with_key(a0, a1) } };
const _: () = { fn f(a0: starmesh_io::Mark, a1: impl Into<String>, a2: impl Into<String>) -> starmesh_io::Mark { <starmesh_io::Mark>::with_times(a0, a1, a2) } };
const _: () = { fn f(a0: starmesh_io::Mark, a1: &starmesh_io::Checkpoint) -> starmesh_io::Mark { <starmesh_io::Mark>::timed_in(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + PartialEq>() {} fn f() { g::<starmesh_io::Mark>() } };
const _: () = { fn f(x: starmesh_io::MarkFormat) { match x {
    starmesh_io::MarkFormat::Csv {  } => { }
    starmesh_io::MarkFormat::Audacity {  } => { }
    starmesh_io::MarkFormat::Bids {  } => { }
    starmesh_io::MarkFormat::LabelStudio {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + Default + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::MarkFormat>() } };
const _: () = { fn f(a0: &mut impl std::io::Write, a1: &str, a2: impl IntoIterator<Item = [String; 2]>) -> std::io::Result<()> { starmesh_io::write_labels_by(a0, a1, a2) } };
const _: () = { fn f(a0: &mut impl std::io::Write, a1: starmesh_io::MarkFormat, a2: Option<&str>, a3: &[starmesh_io::Mark]) -> std::io::Result<()> { starmesh_io::write_marks(a0, a1, a2, a3) } };
const _: () = { fn f<W: std::io::Write>(x: starmesh_io::AnswerWriter<W>) { match x {
    starmesh_io::AnswerWriter { .. } => { }
} } };
const _: () = { fn f<'a, W: std::io::Write>(a0: W, a1: starmesh_io::OutputFormat, a2: impl IntoIterator<Item = &'a str>, a3: bool) -> starmesh_io::AnswerWriter<W> { <starmesh_io::AnswerWriter<W>>::new(a0, a1, a2, a3) } };
const _: () = { fn f<'this, W: std::io::Write>(a0: &'this mut starmesh_io::AnswerWriter<W>, a1: starmesh_io::Row<'_>, a2: starmesh_io::Verdict<'_>) -> std::io::Result<()> { <starmesh_io::AnswerWriter<W>>::write(a0, a1, a2) } };
const _: () = { fn f<'this, 'a, W: std::io::Write>(a0: &'this mut starmesh_io::AnswerWriter<W>, a1: u64, a2: impl Iterator<Item = &'a str>, a3: starmesh_io::Verdict<'_>) -> std::io::Result<()> { <starmesh_io::AnswerWriter<W>>::write_cells(a0, a1, a2, a3) } };
const _: () = { fn f<'this, W: std::io::Write>(a0: &'this mut starmesh_io::AnswerWriter<W>) -> std::io::Result<()> { <starmesh_io::AnswerWriter<W>>::flush(a0) } };
const _: () = { fn g<X: std::fmt::Debug>() {} fn f<W: std::fmt::Debug + std::io::Write>() { g::<starmesh_io::AnswerWriter<W>>() } };
const _: () = { fn f(x: starmesh_io::OutputFormat) { match x {
    starmesh_io::OutputFormat::Csv {  } => { }
    starmesh_io::OutputFormat::JsonLines {  } => { }
    _ => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq + Default + std::str::FromStr<Err = String> + std::fmt::Display>() {} fn f() { g::<starmesh_io::OutputFormat>() } };
const _: () = { fn f<'a>(x: starmesh_io::Verdict<'a>) { match x {
    starmesh_io::Verdict { .. } => { }
} } };
const _: () = { fn f<'a>() { let _: starmesh_io::Verdict<'static> = <starmesh_io::Verdict<'a>>::NONE; } };
const _: () = { const fn f<'a>(a0: Option<&'a str>, a1: f64, a2: &'a str) -> starmesh_io::Verdict<'a> { <starmesh_io::Verdict<'a>>::new(a0, a1, a2) } };
const _: () = { fn f<'a>(a0: starmesh_io::Verdict<'a>, a1: &'a [String], a2: &'a [f64]) -> starmesh_io::Verdict<'a> { <starmesh_io::Verdict<'a>>::with_scores(a0, a1, a2) } };
const _: () = { fn f<'a>(a0: starmesh_io::Verdict<'a>, a1: bool) -> starmesh_io::Verdict<'a> { <starmesh_io::Verdict<'a>>::with_ask(a0, a1) } };
const _: () = { fn g<'a, X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy>() {} fn f<'a>() { g::<starmesh_io::Verdict<'a>>() } };
const _: () = { fn f(x: starmesh_io::Poll) { match x {
    starmesh_io::Poll::Rows {  } => { }
    starmesh_io::Poll::Waiting {  } => { }
    starmesh_io::Poll::End {  } => { }
} } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + Clone + Copy + PartialEq + Eq>() {} fn f() { g::<starmesh_io::Poll>() } };
const _: () = { fn f(x: starmesh_io::Source) { match x {
    starmesh_io::Source { .. } => { }
} } };
const _: () = { fn f(a0: Vec<starmesh_io::Input>, a1: &starmesh_io::Options, a2: Option<starmesh_io::Checkpoint>) -> Result<starmesh_io::Source, starmesh_io::Error> { <starmesh_io::Source>::open(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Source, a1: &mut starmesh_io::Batch) -> Result<bool, starmesh_io::Error> { <starmesh_io::Source>::read(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Source, a1: &mut starmesh_io::Batch, a2: std::time::Duration) -> Result<starmesh_io::Poll, starmesh_io::Error> { <starmesh_io::Source>::poll(a0, a1, a2) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Source) -> &'this starmesh_io::Stream { <starmesh_io::Source>::stream(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Source) -> &'this mut starmesh_io::Stream { <starmesh_io::Source>::stream_mut(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Source) -> usize { <starmesh_io::Source>::width(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Source) -> Option<Vec<String>> { <starmesh_io::Source>::feature_names(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Source) -> impl Iterator<Item = &'this str> { <starmesh_io::Source>::passed_columns(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Source) -> bool { <starmesh_io::Source>::labels_are_ranges(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Source) -> &'this starmesh_io::Checkpoint { <starmesh_io::Source>::checkpoint(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Source) -> (u64, Option<u64>) { <starmesh_io::Source>::progress(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Source) -> Vec<String> { <starmesh_io::Source>::take_notices(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Source) { <starmesh_io::Source>::report_counts(a0) } };
const _: () = { fn g<X: Send + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {} fn f() { g::<starmesh_io::Source>() } };
const _: () = { fn f(x: starmesh_io::Stream) { match x {
    starmesh_io::Stream { .. } => { }
} } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> usize { <starmesh_io::Stream>::width(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> Option<Vec<String>> { <starmesh_io::Stream>::feature_names(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> impl Iterator<Item = &'this str> { <starmesh_io::Stream>::passed_columns(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> bool { <starmesh_io::Stream>::labels_are_ranges(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> bool { <starmesh_io::Stream>::is_recording(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> bool { <starmesh_io::Stream>::rows_stand_alone(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> Option<f64> { <starmesh_io::Stream>::rate(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Stream, a1: bool) { <starmesh_io::Stream>::set_windowed(a0, a1) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> &'this starmesh_io::Checkpoint { <starmesh_io::Stream>::checkpoint(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_io::Stream) -> (u64, Option<u64>) { <starmesh_io::Stream>::progress(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Stream) -> Vec<starmesh_io::Message> { <starmesh_io::Stream>::take_notices(a0) } };
const _: () = { fn f<'this>(a0: &'this mut starmesh_io::Stream) { <starmesh_io::Stream>::report_counts(a0) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {} fn f() { g::<starmesh_io::Stream>() } };
const _: () = { fn f(a0: &str) -> bool { starmesh_io::is_unlabelled(a0) } };
const _: () = { fn f(a0: &str, a1: &[impl AsRef<str>], a2: Option<starmesh_io::DateOrder>) -> Option<f64> { starmesh_io::rate_of(a0, a1, a2) } };
const _: () = { fn f(x: starmesh_server::Mqtt) { match x {
    starmesh_server::Mqtt { host: f0, port: f1, topic: f2, prefix: f3, credentials: f4, config: f5, lengths: f6, rate: f7, tls: f8, ca_file: f9, .. } => { let _: String = f0; let _: u16 = f1; let _: String = f2; let _: String = f3; let _: Option<(String, String)> = f4; let _: starmesh::Config = f5; let _: Vec<(String, String)> = f6; let _: Option<f64> = f7; let _: bool = f8; let _: Option<std::path::PathBuf> = f9; }
} } };
const _: () = { fn f(a0: impl Into<String>, a1: u16, a2: impl Into<String>) -> starmesh_server::Mqtt { <starmesh_server::Mqtt>::new(a0, a1, a2) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone>() {} fn f() { g::<starmesh_server::Mqtt>() } };
const _: () = { fn f(x: starmesh_server::Settings) { match x {
    starmesh_server::Settings { listen: f0, data: f1, token: f2, idle: f3, mqtt: f4, demo: f5, .. } => { let _: std::net::SocketAddr = f0; let _: std::path::PathBuf = f1; let _: Option<String> = f2; let _: std::time::Duration = f3; let _: Option<starmesh_server::Mqtt> = f4; let _: bool = f5; }
} } };
const _: () = { fn f() { let _: std::time::Duration = <starmesh_server::Settings>::IDLE; } };
const _: () = { fn f(a0: std::net::SocketAddr, a1: impl Into<std::path::PathBuf>) -> starmesh_server::Settings { <starmesh_server::Settings>::new(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone>() {} fn f() { g::<starmesh_server::Settings>() } };
const _: () = { fn f(x: starmesh_server::Server) { match x {
    starmesh_server::Server { .. } => { }
} } };
const _: () = { fn f(a0: starmesh_server::Settings) -> std::io::Result<starmesh_server::Server> { <starmesh_server::Server>::bind(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_server::Server) -> std::net::SocketAddr { <starmesh_server::Server>::address(a0) } };
const _: () = { fn f<'this>(a0: &'this starmesh_server::Server, a1: &[std::path::PathBuf], a2: Option<&std::path::Path>) -> std::io::Result<String> { <starmesh_server::Server>::add_recording(a0, a1, a2) } };
const _: () = { fn f(a0: starmesh_server::Server, a1: impl Fn() -> bool) -> std::io::Result<()> { <starmesh_server::Server>::run(a0, a1) } };
const _: () = { fn g<X: Send + Sync + Unpin>() {} fn f() { g::<starmesh_server::Server>() } };
const _: () = { fn f(a0: impl IntoIterator<Item = impl Into<std::ffi::OsString> + Clone>) -> u8 { starmesh_cli::run(a0) } };
