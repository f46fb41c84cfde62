//! What `ffmpeg` says on standard error: the rate, each frame's time, and what went wrong.

use std::io::{self, BufRead, BufReader, Read};
use std::process::ChildStderr;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const LINE_BYTES: u64 = 4096;
/// A frame's time is logged before the frame is written, so this passes only if the log is not understood.
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Log {
    times: Receiver<f64>,
    next: Option<f64>,
    rate: Arc<OnceLock<f64>>,
    /// It ends with the first complaint.
    listener: Option<JoinHandle<Option<String>>>,
}

impl Log {
    /// In complaints, the input's `address` gives way to its `name`.
    pub(super) fn follow(log: ChildStderr, address: String, name: String) -> io::Result<Self> {
        let ((tell, times), rate) = (mpsc::channel(), Arc::<OnceLock<f64>>::default());
        let found = Arc::clone(&rate);
        let listen = move || {
            let complaint = listen(BufReader::new(log), &tell, &found)?;
            Some(complaint.replace(&format!("{address}: "), "").replace(&address, &name))
        };
        Ok(Self { times, next: None, rate, listener: Some(thread::Builder::new().spawn(listen)?) })
    }

    pub(super) fn await_time(&mut self) {
        self.next = self.next_time();
    }

    /// In seconds.
    pub(super) fn next_time(&mut self) -> Option<f64> {
        self.next.take().or_else(|| self.times.recv_timeout(PATIENCE).ok())
    }

    pub(super) fn rate(&self) -> Option<f64> {
        self.rate.get().copied()
    }

    /// Waits for the log to end.
    pub(super) fn complaint(&mut self) -> Option<String> {
        self.listener.take()?.join().ok()?
    }
}

fn listen(mut log: impl BufRead, times: &Sender<f64>, rate: &OnceLock<f64>) -> Option<String> {
    let (mut bytes, mut complaint, mut frames) = (Vec::new(), None, 0u64);
    while log.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes).is_ok_and(|length| length > 0) {
        let line = String::from_utf8_lossy(&bytes);
        let after = |key: &str| line.split_once(key)?.1.split_whitespace().next();
        if let Some(text) = complaint_in(&line) {
            complaint.get_or_insert_with(|| worded(text));
        } else if after("] n:").and_then(|count| count.parse().ok()) == Some(frames)
            && after("pts_time:").is_some()
        {
            // A frame without a time has a missing one.
            let microseconds = after(" pts:").and_then(|time| time.parse::<i64>().ok());
            _ = times.send(microseconds.map_or(f64::NAN, |time| time as f64 / 1e6));
            frames += 1;
        } else if line.contains("config in time_base") {
            let parts = after("frame_rate:").and_then(|ratio| ratio.split_once('/'));
            let stated = parts.and_then(|(frames, seconds)| {
                Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?)
            });
            _ = stated.filter(|stated| stated.is_finite() && *stated > 0.0).map(|stated| rate.set(stated));
        }
        bytes.clear();
    }
    complaint
}

/// A line's level follows the parts of ffmpeg that it is from, as in `[h264 @ 0x55d0] [error] no frame`.
fn complaint_in(mut line: &str) -> Option<&str> {
    loop {
        match line.strip_prefix('[')?.split_once("] ")? {
            ("error" | "fatal", text) => return Some(text),
            (part, rest) if part.contains(" @ ") => line = rest,
            _ => return None,
        }
    }
}

fn worded(complaint: &str) -> String {
    if complaint.contains("not on whitelist") {
        "it is of another format, or refers to other files; convert it to MP4".into()
    } else if complaint.contains("matches no streams") {
        "it has no pictures; convert its sound, as with ffmpeg -i FILE sound.wav".into()
    } else {
        complaint.trim().replace(char::is_control, " ")
    }
}
