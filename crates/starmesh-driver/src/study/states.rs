//! The states that a study's files share.

use starmesh_io::{Checkpoint, Message, SortFew, StudyFile};

use super::Plan;
use super::gathered::{first_of, layout_of};
use super::plan::Contents;
use crate::{Error, FoundStates, Result, Search};

/// The files are held together, and no more are read once they take this much.
const MOST_BYTES: usize = 2 << 30;

/// What was found in a study, and what the user should know of how.
pub struct StudyStates {
    /// In the files that were read.
    pub found: FoundStates,
    /// The files that could not be used, each with the cause.
    pub failures: Vec<(std::path::PathBuf, Error)>,
    /// How many more were passed over, for want of room.
    pub passed_over: usize,
    /// What the reader of the first file had to say.
    pub notices: Vec<Message>,
}

impl StudyStates {
    /// It fails only if no file can be used, or if they are not of one kind.
    pub fn find(files: &[StudyFile], plan: &Plan) -> Result<Self> {
        // The marked files come first, and any first few of the others are spread through the study.
        let mut order = Vec::from_iter(0..files.len());
        order.sort_few_by_key(|&at| (files[at].path_of_marks().is_none(), at.reverse_bits()));
        let (settings, mut like, mut bytes) = (plan.suited(), Checkpoint::default(), 0);
        let (mut read, mut failures) = (Vec::<(usize, Contents)>::new(), Vec::new());
        for at in order {
            let (file, marked) = (&files[at], files[at].may_be_marked());
            let contents = plan.open(file, &settings, &like, marked);
            match contents.and_then(|decoder| Plan::read(file, decoder, &settings, marked)) {
                Ok(contents) if !contents.table.is_empty() => {
                    if read.is_empty() {
                        like =
                            layout_of(contents.origin.stream.clone(), contents.origin.sound_rate.is_some());
                    }
                    bytes += contents.table.bytes();
                    read.push((at, contents));
                }
                other => failures.push((file.path().to_owned(), other.err().unwrap_or(Error::NoRows))),
            }
            if bytes > MOST_BYTES {
                break;
            }
        }
        read.sort_few_by_key(|&(at, _)| at);
        failures.sort_few_by(|a, b| a.0.cmp(&b.0));
        let Some((_, first)) = read.first() else { return Err(first_of(failures, Error::NoRows)) };
        let background = plan.reading.background.as_deref().map(str::trim);
        let tables = Vec::from_iter(read.iter().map(|(_, own)| (&own.table, own.marks(), &own.origin)));
        Ok(Self {
            found: Search { names: &first.names, background, threads: plan.threads }
                .in_tables(&tables, true)?,
            passed_over: files.len() - read.len() - failures.len(),
            failures,
            notices: first.notices.clone(),
        })
    }

    /// What to say if some files were passed over.
    pub fn remark(&self) -> Option<String> {
        let (count, gigabytes) = (self.passed_over, MOST_BYTES >> 30);
        (count > 0)
            .then(|| format!("{count} of the files were passed over, since the others fill {gigabytes} GB"))
    }
}
