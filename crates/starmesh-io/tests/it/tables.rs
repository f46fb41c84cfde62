//! Delimited text as people and spreadsheets save it.

use std::io::Write;

use starmesh_io::{BadRows, Decimal, ErrorKind};
use tempfile::TempDir;

use crate::{from_file, piped, piped_with, whole, write};

const CLEAN: &str = "x,y,label\n1.5,2,a\n-3,4.25,\n";
const ROWS: &[&str] = &["1.5 2|a|", "-3 4.25||"];

#[test]
fn every_saving_reads_the_same_from_a_file_and_a_pipe() {
    for table in [
        CLEAN,
        "x;y;label\n1,5;2;a\n-3;4,25;\n",
        "x;y;label\n1.5;2;a\n-3;4.25;\n",
        "x\ty\tlabel\n1,5\t2\ta\n-3\t4,25\t\n",
        "x|y|label\n1.5|2|a\n-3|4.25|?\n",
        "  x     y  label\n1.5     2      a\n -3  4.25\n",
        "# x y label\n1.5 2 a\n-3 4.25 nan\n",
        "\u{feff}x,y,label\r\n1.5,2,a\r\n-3,4.25,NA",
        "x,y,label\r1.5,2,a\r-3,4.25,null\r",
        "\n\n X , Y , Label \n\n1.5, 2, a\n   \n−3, 4.25e0, \n\n",
        "\"x\", \"y\nin mm\", \"label\"\n\"1,5\",\"2\",\"a\"\n\"-3\",\"4,25\",\"\"\n",
        "Report for 2024,,\nRows:,2\nSamples,2\n\nx,y,label\n1.5,2,a\n-3,4.25,\n",
        "Readings with a label\nx,y,label\n1.5,2,a\n-3,4.25,\n",
        "sep=;\nx;y;label;\n1,5;2;a;\n-3;4,25;;\n",
        "# made by hand\nx,y,label\n1.5,2,a\n# paused\n-3,4.25,\n",
        "label,0,1\na,1.5,2\n,-3,4.25\n",
        "x,y,label\n1.5,2,a\nx,y,label\n-3,4.25,\n",
    ] {
        println!("{table}");
        piped(table).gives(ROWS);
        from_file("table.txt", table).gives(ROWS);
    }
}

#[test]
fn utf16_and_gzip_are_recognised() {
    let marked = || "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16());
    piped(marked().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).gives(ROWS);
    piped(marked().flat_map(u16::to_be_bytes).collect::<Vec<_>>()).gives(ROWS);
    let mut zipper = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zipper.write_all(CLEAN.as_bytes()).unwrap();
    let zipped = zipper.finish().unwrap();
    piped(&zipped).gives(ROWS);
    piped(&zipped[..zipped.len() - 12]).fails(&["truncated"]);
}

#[test]
fn other_encodings_need_their_name() {
    let table = b"x,label\n1,caf\xe9\n";
    piped(table).fails(&["line 2", "--encoding"]);
    piped_with(table, |o| o.encoding = Some("latin-1".into())).gives(&["1|café|"]);
    piped_with(table, |o| o.encoding = Some("klingon".into())).fails(&["--encoding", "klingon"]);
}

#[test]
fn a_table_without_a_header_has_numbered_columns() {
    let by_number = |table, number: &str| piped_with(table, |o| o.label_column = Some(number.into()));
    by_number("a,1.5,2\n,-3,4.25\n", "1").gives(ROWS);
    by_number("1.5 2 a\n-3 4.25\n", "3").gives(ROWS);
    by_number("a,1\n,2\n", "1").gives(&["1|a|", "2||"]);
    by_number("x,y,kind\n1.5,2,a\n-3,4.25,\n", "3").gives(ROWS);
    let error = by_number("a,1,2\n", "0").fails(&["--label-column", "from 1 to 3"]).error.unwrap();
    assert_eq!(error.kind(), ErrorKind::Usage);
}

#[test]
fn a_header_of_numbers_is_not_data() {
    piped(",0,1,2\n0,5,6,7\n").gives(&["5 6 7||0"]);
    piped("a,b,c,d\n0,1,2,3\n").gives(&["0 1 2 3||"]);
    piped_with("400,410\n5,6\n", |o| o.header_line = Some(1)).gives(&["5 6||"]);
    piped_with("0,1,2,3\n", |o| o.header_line = Some(0)).gives(&["0 1 2 3||"]);
}

#[test]
fn r_leaves_its_row_names_out_of_the_header() {
    for separator in [" ", ",", "\t"] {
        let table = "\"x\" \"y\" \"label\"\n\"1\" 1.5 2 \"a\"\n\"2\" -3 4.25 NA\n".replace(' ', separator);
        piped(table).gives(&["1.5 2|a|1", "-3 4.25||2"]);
    }
}

#[test]
fn a_row_of_units_is_skipped() {
    let table = "x,y,label\nm/s,-,\n1.5,2,a\n-3,4.25,\n";
    piped(table).gives(ROWS).says("1 line of units");
    from_file("t.csv", table).gives(ROWS);
    from_file("t.csv", table.replace("m/s,-", "speed,speed")).fails(&["line 2", "--units-row"]);
    piped_with(table, |o| o.units_row = true).gives(ROWS);
    let without_labels = piped_with("x,y\nm/s,kg\n1.5,2\n", |o| o.units_row = true);
    without_labels.gives(&["1.5 2||"]);
}

#[test]
fn a_file_may_have_numbers_above_its_header() {
    from_file("log.csv", format!("2024,1,31\n{CLEAN}")).gives(ROWS).says("skipped 1 line");
}

#[test]
fn a_doubtful_number_is_never_guessed() {
    let tabbed = "x\tlabel\n1,234\ta\n";
    piped(tabbed).fails(&["line 2", "column \"x\"", "--decimal"]);
    piped_with(tabbed, |o| o.decimal = Some(Decimal::Comma)).gives(&["1.234|a|"]);
    piped("x\ty\n1,234\t0,5\n").gives(&["1.234 0.5||"]);
    piped("x;y\n1,5;2\n1.234;3\n").fails(&["line 3", "1.234", "--decimal"]);
    for dressed in ["(-2.5)", "-2.5-", "$3", "１２", "1,23,4.5"] {
        piped(format!("x,y\n1,\"{dressed}\"\n")).fails(&["column \"y\"", "not a number"]);
    }
}

#[test]
fn a_negative_number_may_be_written_as_in_accounts() {
    piped("a,b,c,d\n(0.841),0.841-,−2,\"(1,234.5)\"\n").gives(&["-0.841 -0.841 -2 -1234.5||"]);
    piped("a;b\n(1,234);0,5-\n").gives(&["-1.234 -0.5||"]);
    from_file("t.csv", "x,y\n1,\n2,(3)\n3,4-\n").gives(&["1 -3||", "2 -3||", "3 -4||"]);
}

#[test]
fn dashes_under_the_header_are_no_row() {
    for dashes in ["-,-,-", "--,--,", "–,–,–", "-,mm,-", "---,---,---", "-----------"] {
        let table = CLEAN.replacen('\n', &format!("\n{dashes}\n"), 1);
        piped(&table).gives(ROWS);
        from_file("t.csv", table).gives(ROWS);
        from_file("t.csv", format!("x,y,z\n{dashes}\n1,2,3\n")).gives(&["1 2 3||"]).says("x, y, z");
    }
}

#[test]
fn the_last_columns_may_have_no_unit() {
    from_file("t.csv", "x,y,note\nmm,,\n1,2,ok\n").gives(&["1 2||ok"]).says("x, y; passed through: note");
}

#[test]
fn a_table_may_be_pasted_from_markdown() {
    from_file("t.txt", format!("```csv\n{CLEAN}```\n")).gives(ROWS);
}

#[test]
fn rows_of_totals_are_skipped() {
    for end in ["Total,6.25,\n", "------\nSum:,6.25,\n\nMean,3.1,\nMax,4.25,\n", ",Average,\n"] {
        piped(format!("{CLEAN}{end}")).gives(ROWS).says("sum up the others");
    }
    from_file("t.csv", CLEAN.replacen('\n', "\nMean,3.1,\n", 1)).gives(ROWS).says("line 2: skipped");
    let dogs = ["1||Rex", "2||Bo"];
    from_file("t.csv", "name,x\nRex,1\nBo,2\nTotal,3\nMax,2\n").gives(&dogs);
    from_file("t.csv", "name,x\nTotal,3\nRex,1\nBo,2\n").gives(&dogs);
    from_file("t.csv", "label,x\na,1\nb,2\nTotal,3\n").gives(&["1|a|", "2|b|"]);
}

#[test]
fn a_name_or_a_class_may_sound_like_a_total() {
    from_file("t.csv", "name,x\nRex,1\nMax,2\n").gives(&["1||Rex", "2||Max"]);
    from_file("t.csv", "label,x\n0,1\naverage,2\n").gives(&["1|0|", "2|average|"]);
    from_file("t.csv", "label,x\ntotal,1\npartial,2\ntotal,3\n").gives(&[
        "1|total|",
        "2|partial|",
        "3|total|",
    ]);
    from_file("t.csv", "name,time,value\ntotal,1,5\nfree,1,6\nfree,2,7\ntotal,2,8\n")
        .gives(&["5 6||1", "8 7||2"]);
}

#[test]
fn the_lines_of_a_header_are_joined_if_none_names_the_columns_alone() {
    for header in [
        ",a,a,b,b\n,x,y,x,y\n",
        ",a,a,b,b\n,x,y,x,y\nrow,,,,\n",
        "row,a,a,b,b\n,x,y,x,y\n",
        ",a,,b,\nrow,x,y,x,y\n,mm,mm,mm,mm\n",
        "Trial one,,,,\n,a,a,b,b\n,x,y,x,y\n",
    ] {
        let table = format!("{header}0,1,2,3,4\n");
        piped(&table).gives(&["1 2 3 4||0"]).says("a.x, a.y, b.x, b.y");
        from_file("t.csv", table).gives(&["1 2 3 4||0"]).says("a.x, a.y, b.x, b.y");
    }
    from_file("t.csv", "t,t,p\nC,F,Pa\n1,2,3\n").says("t, t_2, p");
}

/// The classes that `marks` give to rows at 0, 1, 2 and 3 s.
fn marked(marks: &str) -> Vec<String> {
    let folder = TempDir::new().unwrap();
    let path = write(&folder, "marks.txt", marks);
    let reading = whole("time,x\n0,5\n1,3\n2,6\n3,4\n", |o| o.labels = Some(path));
    assert!(reading.error.is_none(), "{reading:?}");
    reading.rows.iter().map(|row| row.split('|').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn a_label_track_may_have_any_text() {
    for class in ["\"chip\" call", "\"open", "5\" gap", "label", "start", "class", "row", "a, 5"] {
        let [first, second] = ["0.000000\t1.500000\t", "1.750000\t3.250000\t"];
        assert_eq!(marked(&format!("{first}{class}\n{second}b\n")), [class, class, "b", "b"]);
        assert_eq!(marked(&format!("{first}b\n{second}{class}\n")), ["b", "b", class, class]);
    }
}

#[test]
fn blocks_of_settings_above_marks_are_passed_over() {
    let notes = "Observation id,7\n\nMedia file(s)\n\nPlayer #1,v.mp4\n\nObservation date,2024-01-31 10:00:00\n\n\
                 Description,\n\nTime offset (s),0.0\n\nindependent variables\nvariable,value\nweight,25.5\nage,3\n\n";
    let table = "Time,Media file path,Total length,FPS,Subject,Behavior,Behavioral category,Comment,Status\n\
                 0.0,v.mp4,4.0,25.0,,a,,,START\n1.5,v.mp4,4.0,25.0,,a,,,STOP\n";
    let padded = notes.lines().map(|line| format!("{line}{}\n", ",".repeat(8 - line.matches(',').count())));
    for notes in [notes.to_owned(), padded.collect()] {
        for separator in [",", "\t"] {
            assert_eq!(marked(&format!("{notes}{table}").replace(',', separator)), ["a", "a", "", ""]);
        }
    }
}

#[test]
fn thousands_separators_are_read_where_they_are_certain() {
    piped("x,y\n\"-1,234,567.5\",1'000\n").gives(&["-1234567.5 1000||"]);
    piped("x;y\n1.234,5;1\u{a0}234,5\n").gives(&["1234.5 1234.5||"]);
}

#[test]
fn a_bad_row_ends_the_stream_after_the_rows_before_it() {
    for (row, words) in [
        ("1,oops,", "column \"y\": \"oops\" is not a number"),
        ("1,inf,", "limit"),
        ("1e308,1,", "column \"x\""),
        ("1", "1 cell where the table has 3"),
        ("1,2,a,4", "4 cells"),
        ("1,2,\"a\"b", "closing quote"),
    ] {
        let table = format!("x,y,label\n1.5,2,a\n{row}\n-3,4.25,\n");
        assert_eq!(piped(&table).fails(&["pipe, line 3", words]).rows, ROWS[..1]);
        piped_with(&table, |o| o.bad_rows = BadRows::Skip)
            .gives(&[ROWS[0], "-||", ROWS[1]])
            .says("1 bad row");
    }
}

#[test]
fn an_open_quote_cannot_swallow_rows() {
    piped_with("x,label\n1,a\n2,\"b\n3,\n", |o| o.bad_rows = BadRows::Skip)
        .fails(&["line 3", "never closed"]);
}

#[test]
fn a_gap_between_single_spaces_is_not_closed_silently() {
    piped("x y label\n1 2 0\n1  0\n").fails(&["line 3", "2 cells"]);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let endless = starmesh_io::Input::stream("pipe", std::io::repeat(b'1'));
    crate::Reading::of(vec![endless], &Default::default(), None).fails(&["line 1", "32 MiB"]);
    piped("1,".repeat(100_001)).fails(&["100000 columns"]);
    piped("words\n".repeat(600)).fails(&["first 500 lines"]);
}
