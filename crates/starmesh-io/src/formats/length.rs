//! What the user is told when a file does not hold as much as its header says.

use crate::message::{Message, counted, message};

/// `stated` and `found` count whole things that are called `noun`. `has_rest` says that part of one more follows.
pub(super) fn mismatch(stated: Option<u64>, found: u64, has_rest: bool, noun: &str) -> Option<Message> {
    let read = counted(found, &format!("whole {noun}"));
    Some(match stated {
        Some(stated) if found < stated => message!(
            "the file ends before its header says, as when a recorder is cut off: read {} of {}",
            read,
            stated
        ),
        Some(stated) if found > stated => message!(
            "the header is stale, as when a recorder loses power: read {}, where it says {}",
            read,
            stated
        ),
        _ if has_rest => message!("the file is cut off in its last {}: read {}", noun, read),
        Some(_) => return None,
        None => message!("the header does not say how long the file is: read {}", read),
    })
}
