//! Streaming readers and writers for starmesh.
//!
//! A [`Source`] turns files, bytes or a pipe, in any [`Format`], into [`Batch`]es of numeric rows, in fixed
//! memory. An [`AnswerWriter`] writes one record for each row.
//!
//! ```
//! use starmesh_io::{Batch, Input, Options, Source};
//!
//! let table = "time;x;label\n08:00;0,5;walk\n08:01;1,5;\n";
//! let input = Input::stream("example", table.as_bytes());
//! let mut source = Source::open(vec![input], &Options::default(), None)?;
//! let mut batch = Batch::default();
//! assert!(source.read(&mut batch)?);
//! assert_eq!(batch.values(), [0.5, 1.5]);
//! assert_eq!(batch.rows().map(|row| row.label()).collect::<Vec<_>>(), [Some("walk"), None]);
//! # Ok::<(), starmesh_io::Error>(())
//! ```

// A row's path: one of the `formats` reads it as one of the `records`, which a layout in `reshape` may turn into others.
// The `stream` puts its `values` in a `batch` as the `columns` say, fills its gaps and applies the `labels`.
mod batch;
mod by_key;
mod checkpoint;
mod columns;
mod context;
mod error;
mod formats;
mod input;
mod labels;
mod limits;
mod message;
mod names;
mod options;
mod output;
mod passed;
mod pictures;
mod records;
mod reshape;
mod sort;
mod source;
mod stream;
mod study;
mod texts;
mod values;

pub use batch::{Batch, Row};
pub use checkpoint::Checkpoint;
pub use columns::roles::{ColumnRole, Content, assign_roles};
pub use error::{Error, ErrorKind};
pub use input::Input;
pub use message::{Message, Position};
pub use names::is_bookkeeping;
pub use options::{BadRows, DateOrder, Decimal, Format, ImageSize, Missing, Options, Separator, seconds_in};
pub use output::events::{EventFields, EventLine, EventLog, EventReason, RowLocation};
pub use output::extended::{blank_rows, write_extended};
pub use output::marks::cells::write_line as write_csv_line;
pub use output::marks::{MarkFormat, MarkRecord, MarkWriter, Recorded, write_labels_by, write_marks};
#[doc(hidden)]
pub use output::vectors::VectorWriter;
pub use output::writer::{AnswerWriter, OutputFormat, Verdict, push_csv_cell};
pub use passed::PassedCells;
#[doc(hidden)]
pub use pictures::original_picture;
pub use records::Samples;
#[doc(hidden)]
pub use sort::SortFew;
pub use source::{Poll, Source};
pub use stream::Stream;
pub use stream::codes::Sentinels;
pub use study::{StudyFile, StudyFiles, key_of};
pub use values::class::visible as visible_class;
pub use values::number::is_unlabelled;
pub use values::rate::rate_of;

type Result<T, E = Error> = std::result::Result<T, E>;
