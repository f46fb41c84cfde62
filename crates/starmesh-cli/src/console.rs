//! Standard error: notices, and a progress bar on a terminal.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use starmesh_io::Source;

pub(crate) struct Console {
    quiet: bool,
    bar: ProgressBar,
}

impl Console {
    /// The bar is drawn only if standard error is a terminal.
    pub(crate) fn new(quiet: bool, with_bar: bool) -> Self {
        let bar = if with_bar && !quiet { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let style = style("{spinner} {msg} in {elapsed}");
        Self { quiet, bar: bar.with_style(style).with_finish(ProgressFinish::AndClear) }
    }

    pub(crate) fn notice(&self, message: impl Display) {
        if !self.quiet {
            self.bar.suspend(|| _ = writeln!(io::stderr(), "starmesh: {message}"));
        }
    }

    /// A fault that does not end the run. It is shown even where notices are not.
    pub(crate) fn error(&self, message: impl Display) {
        self.bar.suspend(|| _ = writeln!(io::stderr(), "starmesh: error: {message}"));
    }

    /// Starts the bar again, for work on so many files.
    pub(crate) fn count(&self, work: &'static str, files: usize) {
        self.bar.reset();
        self.bar.set_length(files as u64);
        self.begin(work, "{wide_bar} {human_pos} of {human_len} files  {msg}, {eta} left");
    }

    /// One more of those is done.
    pub(crate) fn advance(&self) {
        self.bar.inc(1);
    }

    /// Shows that work is going on whose length is not known.
    pub(crate) fn wait(&self, work: &'static str) {
        self.begin(work, "{spinner} {msg} for {elapsed}");
    }

    /// Starts the bar again, for work that tells what this returns the share that is done.
    pub(crate) fn measure(&self, work: &'static str) -> impl Fn(f32) + Send + Sync + use<> {
        const STEPS: f32 = 1000.0;
        self.bar.set_position(0);
        self.bar.set_length(STEPS as u64);
        self.begin(work, "{wide_bar} {percent:>3}%  {msg} for {elapsed}");
        let bar = self.bar.clone();
        move |share| bar.set_position((share * STEPS) as u64)
    }

    fn begin(&self, work: &'static str, template: &str) {
        if !self.bar.is_hidden() {
            self.bar.reset_elapsed();
            self.bar.set_message(work);
            self.bar.set_style(style(template));
            self.bar.enable_steady_tick(std::time::Duration::from_millis(100));
        }
    }

    /// Shows the source's new notices, and how far it has come.
    pub(crate) fn follow(&self, source: &mut Source) {
        source.take_notices().iter().for_each(|notice| self.notice(notice));
        if self.bar.is_hidden() {
            return;
        }
        let (done, total) = source.progress();
        if let (Some(total), None) = (total, self.bar.length()) {
            self.bar.set_length(total);
            self.bar.set_style(style("{wide_bar} {percent:>3}%  {msg}, {eta} left"));
        }
        self.bar.set_position(done);
        self.bar.set_message(format!("{} rows", HumanCount(source.checkpoint().rows())));
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}
