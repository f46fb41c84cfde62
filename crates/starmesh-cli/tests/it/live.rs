//! Live pipes and signals. A regression here shows as a test that never ends.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::Duration;

use crate::Shell;

struct Live {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Live {
    /// Starts a run and gives it two labels, awaiting each answer before the next row is sent.
    fn start(shell: &Shell, flags: &str) -> Self {
        let mut child = shell.command(&format!("label -q {flags}")).stdin(Stdio::piped()).spawn().unwrap();
        let (mut input, mut output) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        for (sent, expected) in [("x,label\n0,a\n", "row,"), ("", "0,a,"), ("9,b\n5", "1,b,")] {
            input.write_all(sent.as_bytes()).unwrap();
            let mut line = String::new();
            output.read_line(&mut line).unwrap();
            assert!(line.starts_with(expected), "{line}");
        }
        Self { child, input, output }
    }
}

#[track_caller]
fn check_resumes(shell: &Shell) {
    let outcome = shell.run("label --state s", "x,label\n8,\n").ok();
    assert_eq!((outcome.column("row"), outcome.column("prediction")), (vec!["2"], vec!["b"]));
}

#[test]
fn a_closed_output_ends_the_run_quietly() {
    let Live { child, mut input, output } = Live::start(&Shell::new(), "");
    drop(output);
    // Another test's child may hold the pipe open between its fork and its exec, so one row may not find it closed.
    while input.write_all(b",\n").is_ok() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), vec![]));
}

#[cfg(unix)]
#[test]
fn a_signal_saves_the_state_while_the_pipe_is_silent() {
    for (signal, status) in [("-INT", 130), ("-TERM", 143)] {
        let shell = Shell::new();
        let mut live = Live::start(&shell, "--state s");
        let kill = format!("kill {signal} {}", live.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(live.child.wait().unwrap().code(), Some(status));
        check_resumes(&shell);
    }
}

#[test]
fn the_state_is_saved_periodically_while_the_pipe_is_silent() {
    let shell = Shell::new();
    let mut live = Live::start(&shell, "--state s --save-every 0.2");
    while !shell.run("inspect s", "").stdout.contains("2 labelled") {
        std::thread::sleep(Duration::from_millis(50));
    }
    live.child.kill().unwrap();
    live.child.wait().unwrap();
    check_resumes(&shell);
}
