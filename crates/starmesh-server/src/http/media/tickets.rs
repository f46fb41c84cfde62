//! Secrets that stand in for the token in a video's address. Each is good for one file, until the server stops.

use std::fs::Metadata;
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use constant_time_eq::constant_time_eq;

use crate::recording::Recording;
use crate::refusal::{Refusal, Result};
use crate::threads::lock;

/// At most one for each recording.
#[derive(Default)]
pub(in crate::http) struct Tickets(Mutex<Vec<Ticket>>);

struct Ticket {
    secret: String,
    recording: Weak<Recording>,
    /// A browser must not join the bytes of two files.
    file: (u64, Option<SystemTime>),
}

impl Ticket {
    fn is_for(&self, recording: &Arc<Recording>, file: &Metadata) -> bool {
        self.is_of(recording) && self.file == (file.len(), file.modified().ok())
    }

    fn is_of(&self, recording: &Arc<Recording>) -> bool {
        self.recording.as_ptr() == Arc::as_ptr(recording)
    }
}

impl Tickets {
    pub(super) fn issue(&self, recording: &Arc<Recording>, file: &Metadata) -> Result<String> {
        let mut tickets = lock(&self.0);
        if let Some(ticket) = tickets.iter().find(|ticket| ticket.is_for(recording, file)) {
            return Ok(ticket.secret.clone());
        }
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(Refusal::internal)?;
        let secret = format!("{:032x}", u128::from_le_bytes(random));
        tickets.retain(|ticket| ticket.recording.strong_count() > 0 && !ticket.is_of(recording));
        let (recording, file) = (Arc::downgrade(recording), (file.len(), file.modified().ok()));
        tickets.push(Ticket { secret: secret.clone(), recording, file });
        Ok(secret)
    }

    pub(super) fn admits(&self, secret: &str, recording: &Arc<Recording>, file: &Metadata) -> bool {
        lock(&self.0).iter().any(|ticket| {
            ticket.is_for(recording, file) && constant_time_eq(ticket.secret.as_bytes(), secret.as_bytes())
        })
    }
}
