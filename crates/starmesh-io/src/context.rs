//! What the options, the saved state and the earlier files of a stream tell a reader.

use crate::columns::layout::Layout;
use crate::input::Progress;
use crate::input::programs::Programs;
use crate::pictures::Embedding;
use crate::{Options, names};

/// What a reader needs besides its input.
#[derive(Debug, Clone, Default)]
pub(crate) struct Context {
    pub options: Options,
    /// The stream's columns, once an earlier file or run has settled them.
    pub known: Vec<String>,
    /// Those of them that are features.
    pub known_features: Vec<String>,
    /// Those of them that began empty, which a later file may lack.
    pub known_late: Vec<String>,
    /// The file holds labels, and so is never a device's log.
    pub is_of_labels: bool,
    /// Further names by which a header can be told.
    pub header_names: Vec<String>,
    /// The label column that the options name is in a labels file.
    pub is_label_elsewhere: bool,
    pub progress: Progress,
    pub programs: Programs,
    pub embedding: Embedding,
}

impl Context {
    /// Makes later files follow `layout`.
    pub(crate) fn settle(&mut self, layout: &Layout) {
        self.known = layout.names();
        self.known_features = layout.features().map(|(name, _)| name.to_owned()).collect();
        let late = layout.placed().filter(|(_, column)| column.is_passed());
        self.known_late = late.map(|(_, column)| column.name.clone()).collect();
    }

    /// For a second look at a file, which is no progress.
    pub(crate) fn uncounted(&self) -> Self {
        Self { progress: Progress::default(), ..self.clone() }
    }

    pub(crate) fn label(&self) -> &str {
        self.options.label_column.as_deref().unwrap_or(names::DEFAULT_LABEL)
    }

    /// Whether the stream learns from this column already, or was told to.
    pub(crate) fn is_feature(&self, name: &str) -> bool {
        self.known_features.iter().chain(&self.options.features).any(|other| names::same(name, other))
    }
}
