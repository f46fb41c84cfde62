//! `starmesh._core`. It deals in arrays and text; frames and typed classes are the Python half's work.

mod batch;
mod coded;
mod error;
mod graph;
mod input;
mod options;
mod propagate;
mod read;
mod roles;
mod row;
mod states;
mod steps;
mod stream;
mod study;
mod tidy;

#[pyo3::pymodule(name = "_core")]
mod module {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::batch::Batch;
    #[pymodule_export]
    use crate::coded::factorise;
    #[pymodule_export]
    use crate::error::SnapshotError;
    #[pymodule_export]
    use crate::graph::{Graph, TemporalGraph};
    #[pymodule_export]
    use crate::options::{catalogue, rate_of};
    #[pymodule_export]
    use crate::propagate::propagate;
    #[pymodule_export]
    use crate::read::read;
    #[pymodule_export]
    use crate::roles::{choose_columns, label_column};
    #[pymodule_export]
    use crate::states::find_states;
    #[pymodule_export]
    use crate::stream::Stream;
    #[pymodule_export]
    use crate::study::{Layout, Study, StudyModel};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_VALUE: f64 = starmesh::limits::MAX_VALUE;

    #[pymodule_export]
    const MAX_CLASSES: usize = starmesh::limits::MAX_CLASSES;

    #[pyfunction]
    fn same_class(a: &str, b: &str) -> bool {
        starmesh::same_class(a, b)
    }

    #[pyfunction]
    fn is_unlabelled(label: &str) -> bool {
        starmesh_io::is_unlabelled(label.trim())
    }

    #[pyfunction]
    fn visible_class(label: &str) -> Option<String> {
        starmesh_io::visible_class(label)
    }

    /// Replaces a file whole or not at all.
    #[pyfunction]
    fn save(py: Python<'_>, path: std::path::PathBuf, snapshot: &[u8]) -> PyResult<()> {
        let saved = py.detach(|| starmesh_driver::StateFile::replace(&path, snapshot));
        saved.map_err(|error| crate::error::file_error(py, error, &path))
    }

    /// Runs a command line, and returns its exit status.
    #[cfg(feature = "cli")]
    #[pyfunction]
    fn run(py: Python<'_>, args: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| starmesh_cli::run(args))
    }
}
