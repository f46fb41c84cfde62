//! EDF's units and annotations, in files that are written here from the specification.

use starmesh_io::{Input, Options};
use tempfile::TempDir;

use crate::{Reading, from_path, options, pipe, piped, whole, write};

/// A file of one signal, with records of a second, and physical values that equal the digital ones.
pub struct Edf {
    pub start: &'static str,
    pub unit: &'static [u8],
    pub samples: Vec<i16>,
    pub per_record: usize,
    pub stated: Option<i64>,
    pub is_bdf: bool,
    /// The annotation lists of the first record, if it is EDF+.
    pub notes: Option<Vec<u8>>,
    /// The decimals of the time at which each record starts.
    pub fraction: &'static str,
}

impl Default for Edf {
    fn default() -> Self {
        let (start, samples) = ("31.01.2422.00.00", vec![0; 480]);
        Self {
            start,
            unit: b"uV",
            samples,
            per_record: 4,
            stated: None,
            is_bdf: false,
            notes: None,
            fraction: "",
        }
    }
}

impl Edf {
    pub fn bytes(&self) -> Vec<u8> {
        let (size, signals) = (2 + usize::from(self.is_bdf), 1 + usize::from(self.notes.is_some()));
        let records = self.samples.chunks(self.per_record);
        let mut file = Vec::new();
        let mut field =
            |text: &[u8], width: usize| file.extend(text.iter().chain([b' '; 160].iter()).take(width));
        field(if self.is_bdf { b"\xffBIOSEMI" } else { b"0" }, 8);
        field(b"X X X X", 160);
        field(self.start.as_bytes(), 16);
        field((256 * (1 + signals)).to_string().as_bytes(), 8);
        field(if signals > 1 { b"EDF+C" } else { b"" }, 44);
        field(self.stated.unwrap_or(records.len() as i64).to_string().as_bytes(), 8);
        field(b"1", 8);
        field(signals.to_string().as_bytes(), 4);
        let (count, low, high) = (self.per_record.to_string(), &b"-32768"[..], &b"32767"[..]);
        let fields: [(usize, [&[u8]; 2]); 10] = [
            (16, [b"b", b"EDF Annotations"]),
            (80, [b""; 2]),
            (8, [self.unit, b""]),
            (8, [low; 2]),
            (8, [high; 2]),
            (8, [low; 2]),
            (8, [high; 2]),
            (80, [b""; 2]),
            (8, [count.as_bytes(), b"40"]),
            (32, [b""; 2]),
        ];
        fields.iter().for_each(|(width, texts)| texts[..signals].iter().for_each(|text| field(text, *width)));
        for (second, record) in records.enumerate() {
            file.extend(
                record.iter().flat_map(|&sample| i32::from(sample).to_le_bytes().into_iter().take(size)),
            );
            if let Some(notes) = &self.notes {
                let mut lists = format!("+{second}{}\x14\x14\0", self.fraction).into_bytes();
                lists.extend(notes.iter().filter(|_| second == 0));
                lists.resize(40 * size, 0);
                file.extend(lists);
            }
        }
        file
    }
}

fn noted(notes: &[u8]) -> Edf {
    Edf { notes: Some(notes.into()), ..Edf::default() }
}

/// The first and the last row of a class.
#[track_caller]
fn span(reading: &Reading, class: &str) -> (usize, usize) {
    let has = |row: &String| row.split('|').nth(1) == Some(class);
    let span = reading.rows.iter().position(has).zip(reading.rows.iter().rposition(has));
    span.unwrap_or_else(|| panic!("{:?} {}", reading.error, reading.notices))
}

#[test]
fn marks_count_from_the_start_of_their_own_file() {
    let folder = TempDir::new().unwrap();
    let read = |data: Input, marks: Edf| {
        let labels = Some(write(&folder, "marks.edf", marks.bytes()));
        Reading::of(vec![data], &options(|o| o.labels = labels), None)
    };
    let night = |start| pipe(Edf { start, ..Edf::default() }.bytes());
    let marks = |start| Edf { start, samples: vec![0; 4], ..noted(b"+10\x1530\x14W\x14\0") };
    for (data, own, first) in [
        ("31.01.2422.00.00", "31.01.2422.00.00", 40),
        ("31.01.2422.00.00", "31.01.2422.01.00", 280),
        ("31.01.2422.00.00", "31.01.2421.59.55", 20),
        ("31.01.2423.59.30", "01.02.2400.00.00", 160),
        // A file that hides its date, and one that does not know its start at all.
        ("31.01.2423.59.30", "01.01.8500.00.10", 200),
        ("31.01.2422.00.00", "01.01.8500.00.00", 40),
    ] {
        assert_eq!(span(&read(night(data), marks(own)), "W").0, first, "{data} {own}");
    }
    // Onsets count from the whole second in the header, and rows from the first sample.
    let later = Edf { fraction: ".5", ..noted(b"") }.bytes();
    let own = || Edf { fraction: ".25", ..marks("31.01.2422.00.01") };
    assert_eq!(span(&read(pipe(&later), own()), "W").0, 42);
    assert_eq!(span(&read(Input::bytes("file", later), own()).says("0.75 s after"), "W").0, 42);

    let dated: String = (0..60).map(|second| format!("2024-01-31 22:00:{second:02},1\n")).collect();
    assert_eq!(span(&read(pipe(format!("time,x\n{dated}")), marks("31.01.2422.00.05")), "W").0, 15);
    read(night("31.01.2422.00.00"), marks("01.02.2422.00.00")).says("86400 s after");
}

#[test]
fn an_annotation_is_its_text_whatever_its_channel_or_encoding() {
    let file = noted(b"+0\x152\x14W@@a\x14W@@b\x14\0+2\x151\x14\xe9tat\x14\0+3\x151\x14\xe8tat\x14\0+4\x151\x14\xc3\xa9t\xc3\xa9\x14\0").bytes();
    let folder = TempDir::new().unwrap();
    let path = write(&folder, "night.edf", &file);
    for reading in
        [piped(&file), from_path(&path, |_| {}), from_path(&path, |o| o.labels = Some(path.clone()))]
    {
        assert_eq!(["W", "état", "ètat", "été"].map(|class| span(&reading, class).0), [0, 8, 12, 16]);
    }
    assert_eq!(whole(noted(b"+0\x14go@@a\x14\0+0\x14go@@b\x14\0").bytes(), |_| {}).rows[0], "0||0,go");
}

#[test]
fn files_are_joined_in_the_unit_of_the_first() {
    let file = |unit| pipe(Edf { unit, samples: vec![2], per_record: 1, ..Edf::default() }.bytes());
    let join = |inputs, earlier| Reading::of(inputs, &Options::default(), earlier);
    for micro in [&b"uV"[..], b"\xb5V", "µV".as_bytes(), "μV".as_bytes(), b"\x83\xcaV", b"UV"] {
        join(vec![file(micro), file(b"mV"), file(b"uV"), file(b"")], None)
            .gives(&["2||0", "2000||0", "2||0", "2||0"]);
    }
    let saved = join(vec![file(b"mV")], None).checkpoint.unwrap();
    join(vec![file(b"uV")], Some(saved.clone())).gives(&["0.002||0"]);
    join(vec![file(b"V")], Some(saved.clone().for_new_stream())).gives(&["2000||0"]);
    join(vec![file(b"mmHg")], Some(saved)).fails(&["column \"b\"", "\"mmHg\" here", "\"mV\""]);
    let table = |unit| Input::bytes("file", format!("x,y\n[{unit}],[s]\n1,2\n"));
    join(vec![table("uV"), table("µV"), table("mV")], None).fails(&["column \"x\"", "\"mV\" here"]);
}

#[test]
fn wfdb_records_and_segments_are_joined_in_one_unit_too() {
    let folder = TempDir::new().unwrap();
    write(&folder, "r.dat", [2, 0]);
    let record = |name: &str, gain| write(&folder, name, format!("r 1 1 1\nr.dat 16 {gain}\n"));
    let records = [record("a.hea", "1/uV"), record("b.hea", "1")].map(Input::path);
    Reading::of(records.into(), &Options::default(), None).gives(&["2||0,0", "2000||0,0"]);
    from_path(write(&folder, "m.hea", "m/2 1 1 2\na 1\nb 1\n"), |_| {}).gives(&["2||0,0", "2000||1,1"]);
}

#[test]
fn records_may_take_no_time() {
    let instant = |edf: Edf| {
        let mut bytes = edf.bytes();
        bytes[192..197].copy_from_slice(b"EDF+D");
        bytes[244] = b'0';
        bytes
    };
    let beats = || Edf { samples: vec![5, 6, 7], per_record: 1, ..noted(b"+1\x151\x14W\x14\0") };
    piped(instant(beats())).gives(&["5||0,", "6|W|1,", "7||2,"]);
    piped(instant(noted(b""))).fails(&["no duration"]);
    piped(instant(Edf { notes: None, ..beats() })).fails(&["no duration"]);
}
