//! Sound, and runs that write no rows.

use starmesh::Model;

use crate::Shell;

/// A WAV file of three seconds, whose pitch changes every half.
fn tones(rate: u32) -> Vec<u8> {
    let sample = |at: u32| {
        let pitch = if (2 * at / rate).is_multiple_of(2) { 0.3 } else { 1.1 };
        (((pitch * f64::from(at)).sin() * 9000.0) as i16).to_le_bytes()
    };
    let format = [16, 1 << 16 | 1, rate, 2 * rate, 16 << 16 | 2].map(u32::to_le_bytes).concat();
    let samples = Vec::from_iter((0..3 * rate).flat_map(sample));
    [b"RIFF\0\0\0\0WAVEfmt ", &format[..], b"data\0\0\0\0", &samples].concat()
}

fn marked() -> Shell {
    let shell = Shell::new();
    shell.write("tones.wav", tones(4410));
    shell.write("marks.txt", "0.05\t0.45\tlow\n0.55\t0.95\thigh\n");
    shell
}

#[test]
fn a_state_knows_that_it_is_of_sound() {
    for command in ["label", "propagate"] {
        let shell = marked();
        shell.run(&format!("{command} tones.wav --labels marks.txt --hold 10ms --state s"), "").ok();
        assert_eq!(Model::from_bytes(&shell.read("s")).unwrap().sound_rate(), Some(4410.0));
        shell.write("other.wav", tones(8000));
        shell.run("label other.wav --from s", "").ends(0, &["4410 Hz", "8000 Hz"]);
    }
}

#[test]
fn no_rows_changes_nothing_else() {
    for command in ["label", "propagate"] {
        let words = format!("{command} tones.wav --labels marks.txt --events e.csv --state s");
        let (full, short) = (marked(), marked());
        let (with, without) = (full.run(&words, "").ok(), short.run(&format!("{words} --no-rows"), "").ok());
        assert_eq!((with.column("row").len(), &*without.stdout), (3 * 4410, ""));
        assert_eq!(with.stderr.lines().last(), without.stderr.lines().last());
        assert!(full.read("e.csv") == short.read("e.csv") && full.read("s") == short.read("s"));
        short.run(&format!("{command} tones.wav --no-rows --output o.csv"), "").ends(2, &["--no-rows"]);
    }
}

#[test]
fn times_that_were_not_kept_come_back_as_they_were_read() {
    let shell = marked();
    shell.write("again.wav", shell.read("tones.wav"));
    let marks = String::from_utf8(shell.read("marks.txt")).unwrap();
    shell.write("marks.txt", marks.replace('\n', "\ttones.wav\n"));
    let run =
        |command| shell.run(&format!("{command} tones.wav again.wav --labels marks.txt --events e.csv"), "");
    let (live, finished) = (run("label").ok(), run("propagate").ok());
    let times = finished.column("time");
    assert!(times == live.column("time") && times[3 * 4410 - 1..][..3] == ["2.999773", "0", "0.000227"]);
    let events = String::from_utf8(shell.read("e.csv")).unwrap();
    assert!(events.lines().count() > 4);
    for cells in events.lines().skip(1).map(|line| Vec::from_iter(line.split(','))) {
        assert_eq!([cells[1], cells[2]], [5, 6].map(|cell| times[cells[cell].parse::<usize>().unwrap()]));
    }
}
