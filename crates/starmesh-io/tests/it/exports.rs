//! Tables as loggers, dashboards and terminals export them. The layouts are made up, one for each kind.

use starmesh_io::{Batch, Checkpoint, DateOrder, Input, Options, Source};

use crate::{Reading, names, options, pipe, piped, piped_with, whole};

const ROWS: usize = 30;

fn readings(row: usize) -> [f64; 2] {
    [(row * 7 % 11) as f64 + 0.5, (row * 5 % 13) as f64 - 3.25]
}

/// `head`, and then `line` for each row, with its readings for `$x` and `$y`, its number for `$n`, and that in two digits for `$s`.
fn table(head: &str, line: &str) -> String {
    let row = |row: usize| {
        let [x, y] = readings(row).map(|value| value.to_string());
        line.replace("$x", &x)
            .replace("$y", &y)
            .replace("$n", &row.to_string())
            .replace("$s", &format!("{row:02}"))
            + "\n"
    };
    head.to_owned() + &(0..ROWS).map(row).collect::<String>()
}

/// The features, and the seconds from the first row to the last.
fn decode(input: Input, options: &Options) -> Result<(Vec<f64>, Option<f64>), String> {
    let mut source = Source::open(vec![input], options, None).map_err(|error| error.to_string())?;
    let (mut batch, mut values, mut times) = (Batch::default(), Vec::new(), Vec::new());
    while source.read(&mut batch).map_err(|error| error.to_string())? {
        values.extend(batch.values());
        times.extend(batch.rows().filter_map(|row| row.seconds()));
    }
    Ok((values, times.last().map(|last| ((last - times[0]) * 1e3).round() / 1e3)))
}

#[track_caller]
fn check(layouts: &[(&str, &str, Option<f64>)], open: impl Fn(String) -> Input) {
    let clean: Vec<_> = (0..ROWS).flat_map(readings).collect();
    let misread = |&(head, line, span): &(&str, &str, Option<f64>)| {
        let found = decode(open(table(head, line)), &Options::default());
        (found != Ok((clean.clone(), span))).then(|| {
            format!("{head}{line}: {:.200}", format!("{:?}", found.map(|(values, span)| (span, values))))
        })
    };
    let faults: Vec<_> = layouts.iter().filter_map(misread).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn file(text: String) -> Input {
    Input::bytes("file", text)
}

#[test]
fn clocks_and_counters_are_no_features() {
    let span = Some(29.0);
    check(
        &[
            ("Scan,x,y\n", "$n,$x,$y", None),
            ("k,x,y,odometer\n", "$n,$x,$y,1$s.5", None),
            ("t,x,y\n", "$n,$x,$y", span),
            ("Model,Z\nLabel,\nTIME,x,y\n", "$n,+ $x,$y", span),
            ("created,x,y,uptime_ms\n", "17100000$s,$x,$y,$n000", span),
            ("x,y,ts\n", "$x,$y,17100000$s000", span),
            ("Day,Clock,x,y\n", "31.01.24,11:59:$s PM,$x,$y", span),
            ("Year,Month,Day,Hour,Min,x,y\n", "2024,2,29,23,$n,$x,$y", Some(29.0 * 60.0)),
            ("at,x,y\n", "0 days 00:00:$s.500000,$x,$y", span),
            ("at,x,y\n", "25:00:$s,$x,$y", span),
            ("at,x,y\n", "01:$s.5,$x,$y", span),
            ("at,x,y\n", "2024-01-31 10:00:$s +0100,$x,$y", span),
            ("at,x,y\n", "2024-01-31 10:00:$s:250,$x,$y", span),
            ("at,x,y\n", "\"Wed, 31 Jan 2024 10:00:$s GMT\",$x,$y", span),
            ("at,x,y\n", "1/31/24 1:00:$s.5 pm,$x,$y", span),
            ("at,x,y\n", "31-Jan-24 10:00:$s,$x,$y", span),
            ("at,x,y\n", "20240131T1000$sZ,$x,$y", span),
        ],
        file,
    );
    whole(table("n,x,y\n", "$n,$x,$y"), |_| {}).says("only count rows or time: n; --features");
    assert!(whole(table("n,x\n", "$n,$x"), |o| o.features = names("n,x")).rows[1].starts_with("1 7.5|"));
    let wrapping: String = (0..40)
        .map(|row| format!("{},{},{},{}\n", (240 + row) % 256, row % 10, row % 24, row * 7 % 11))
        .collect();
    whole(format!("k,Sub Frame,hour,x\n{wrapping}"), |_| {}).says("2 features: hour, x;");
    let long_pipe: String = (0..60).map(|row| format!("{row},{}\n", row % 3)).collect();
    piped(format!("n,x\n{long_pipe}")).says("\"n\" has only counted up");
}

#[test]
fn a_sensor_that_only_rises_or_falls_is_a_feature() {
    let warming = |row: f64| 70.0 - 45.0 * (-row / 3000.0).exp();
    let metered = |row: f64| 0.4 * row + 0.15 * (row * row).sin();
    let counted = |row: f64| (row + 3.0 * (row / 3.0).sin()).floor();
    let sensors: [(&str, &dyn Fn(f64) -> f64); 12] = [
        ("temp", &warming),
        ("probe", &warming),
        ("T", &warming),
        ("T_oil", &|row| 25.0 + row / 100.0),
        ("line_3", &|row| 25.0 + row / 100.0),
        ("T", &|row| 95.0 - warming(row)),
        ("battery", &|row| 2000.0 - row),
        ("p (kPa)", &|row| row),
        ("meter", &metered),
        ("sensor1", &|row| 2500.0 + 2.0 * row),
        ("Temperatur", &|row| row),
        ("step", &counted),
    ];
    let read = |clock: &str, name: &str, sensor: &dyn Fn(f64) -> f64| {
        let rows = (0..1200)
            .map(|row| format!("{:.1},{:.4},{}\n", f64::from(row) / 10.0, sensor(row.into()), row % 7));
        whole(format!("{clock},{name},x\n{}", rows.collect::<String>()), |_| {})
    };
    for (name, sensor) in sensors {
        for clock in ["time", "t", "X_Value"] {
            read(clock, name, sensor).says(&format!("2 features: {name}, x; passed through: {clock}"));
        }
    }
    assert!(!read("time", "temp", &warming).notices.contains("counted up"));
    for (name, counter) in [("k", 1.0), ("k", 16.0), ("device_ms", 9.7), ("elapsed", 0.1)] {
        read("time", name, &|row| counter * row).says("1 feature: x;");
    }
    let alone: String = (0..1200).map(|row| format!("{:.3},{}\n", warming(row.into()), row % 7)).collect();
    whole(alone, |_| {}).says("2 features");
    let ramps: String = (0..100)
        .map(|row| format!("{},{},{}.{}\n", row % 7, 25.0 + 0.3 * f64::from(row), row / 10, row % 10))
        .collect();
    whole(format!("x,a,b\n{ramps}"), |_| {}).says("2 features: x, a;");
    whole(format!("x,a,b\n{ramps}"), |o| o.rate = Some(10.0)).says("2 features: x, a;");
}

#[test]
fn headers_may_have_blocks_units_and_a_rate() {
    check(
        &[
            ("Device;Probe 7\nSerial;1234\nChannels;2\nGain;1;1\n\n[Data]\nx;y\n", "$x;$y", None),
            (
                "\"LOG\",\"site\",\"9000\"\n\"at\",\"x\",\"y\"\n\"TS\",\"Deg C\",\"mm\"\n\"\",\"Avg\",\"Tot\"\n",
                "\"2024-01-31 10:00:$s\",$x,$y",
                Some(29.0),
            ),
            ("Time\tAccel\tSkin\nms\tm/(s^2)\tkOhms\n", "$n00\t$x\t$y", Some(2.9)),
            ("x,y,label\n[mV],[mV],\n", "$x,$y,", None),
            ("x   y\n--- ---\n", "$x $y", None),
            ("x,y,Note\n", "$x,$y", None),
            (
                "Model,Z9\nSample Rate,10.0 Hz\nLow pass,4 Hz\nStart Time,2024-01-31 10:00:00:000\n\n",
                "$x,$y",
                Some(2.9),
            ),
            ("# Sampling interval: 500 ms\nx,y\n", "$x,$y", Some(14.5)),
            ("% fs = 2 kHz\nx,y\n", "$x,$y", Some(0.015)),
            ("1710000000.0, 1710000000.0\n4.0, 4.0\n", "$x,$y", Some(7.25)),
        ],
        file,
    );
    whole(table("x,y\n1,oops\n", "$x,$y"), |_| {}).fails(&["line 2", "not a number"]);
    whole(table("x,y\noops,1\n", "$x,$y"), |_| {}).fails(&["line 2", "not a number"]);
    whole(table("x,y\n", "$x,$y") + "1", |_| {}).fails(&["line 32", "1 cell"]);
}

#[test]
fn a_terminals_log_is_a_table() {
    let layouts = [
        ("", "x:$x,y:$y", None),
        ("Booting\nready\n", "x=$x y=$y", None),
        ("", "Temp: $x °C | Load: $y %", None),
        ("", ">x:$x\n>y:$y", None),
        ("", "$n x:$x y:$y", Some(29.0)),
        ("", "[10:00:$s.120] $x $y", Some(29.0)),
        ("10:00:00.000 -> Found 2 sensors\n10:00:00.000 -> x,y\n", "10:00:$s.001 -> $x,$y", Some(29.0)),
        ("", "[2024-01-31 10:00:$s] x: $x, y: $y", Some(29.0)),
    ];
    check(&layouts, file);
    check(&layouts, pipe);
    piped("x:1,y:2\nx:3,y:4,label:a\ny:5\nx:6,z:7\n").fails(&["line 4", "\"z\""]);
}

#[test]
fn a_number_may_have_its_unit() {
    check(&[("x,y\n", "$x%,$y °C", None), ("x,y,room\n", "$xkPa,$y widgets,12A", None)], file);
    piped("p\n900 W\n1.5 kW\n0\n").gives(&["900||", "1500||", "0||"]);
    piped("t;x\n1,5 °C;1\n34 °F;2\n").fails(&["line 3", "not in \"°C\""]);
    let first = piped("p,q\n900 W,1\n");
    Reading::of(vec![pipe("p,q\n2 kW,1\n")], &Options::default(), first.checkpoint).gives(&["2000 1||"]);
}

#[test]
fn codes_for_no_reading_are_missing_values() {
    let table = "x,y\n1,2\n-9999,-999.9\n3,ERR\n";
    piped(table).says("-9999 is taken to mean no reading").fails(&["--missing-value"]);
    piped_with(table, |o| o.missing_values = names("-9999.0,ERR")).gives(&[
        "1 2||",
        "1 -999.9||",
        "3 -999.9||",
    ]);
    whole("z\n-999\n-1003\n", |_| {}).gives(&["-999||", "-1003||"]);
    piped("x,y\n1,2\n9999,3\n").gives(&["1 2||", "1 3||"]).says("9999 is taken to mean no reading");
    piped("x,y\n9999,9999\n1010,1011\n9999,9999\n-32768,-32768\n").says("3 rows had no value at all");
    piped("x,label\n1,a\n-999,b\n").says("1 labelled row had no value");
    piped("x\n5\n999\n").gives(&["5||", "999||"]);
    piped("x\n9998\n9999\n").gives(&["9998||", "9999||"]);
    piped("x,y,z\n-800,-900,-1000\n-999,-999,-999\n65535,65535,65535\n").says("2 rows had no value at all");
}

#[test]
fn a_long_table_is_turned_wide() {
    let span = Some(29.0);
    check(
        &[
            ("time,metric,value,unit\n", "10:00:$s,x,$x,V\n10:00:$s,y,$y,A", span),
            ("itemid,clock,value,quality\n", "7,17100000$s,$x,192\n8,17100000$s,$y,0", span),
            ("_time,_value,probe\n", "17100000$s,$x,x\n17100000$s,$y,y", span),
        ],
        file,
    );
    let blocks = "entity,state,changed\na,1,10:01\na,unavailable,10:02\nb,3,10:02\nb,2,10:01\n";
    whole(blocks, |_| {}).gives(&["1 2||10:01", "1 3||10:02"]).says("2 series in \"entity\"");
    piped_with(blocks, |o| o.series = Some("entity".into())).gives(&["1 2||10:01", "1 3||10:02"]);
    let devices = "series,time,value,label\na,1,5,on\nb,1,6,off\n";
    whole(devices, |_| {}).fails(&["\"on\" and \"off\"", "--key"]);
    whole(devices, |o| o.key = Some("series".into())).gives(&["5|on|a,1", "6|off|b,1"]);
    let pooled = piped(devices).says("--series");
    Reading::of(vec![file(devices.into())], &Options::default(), pooled.checkpoint)
        .gives(&["5|on|a,1", "6|off|b,1"]);
}

#[test]
fn text_is_a_feature_if_named_or_alone() {
    let flows = "n,kind\n1,udp\n2,tcp\n3,\n4,udp\n";
    let first =
        whole(flows, |o| o.features = names("n,kind")).gives(&["1 0 1||", "2 1 0||", "3 0 0||", "4 0 1||"]);
    Reading::of(vec![pipe("n,kind\n5,tcp\n6,icmp\n")], &Options::default(), first.checkpoint)
        .gives(&["5 1 0||", "6 0 0||"]);
    let live = piped_with(flows.to_owned() + "1,icmp\n1,tcp\n1,icmp\n", |o| o.features = names("kind")).rows;
    let live: Vec<_> = live.iter().map(|row| row.split('|').next()).collect();
    assert!(live[0] == live[3] && live[1] == live[5] && live[4] == live[6] && live[1] != live[4]);
    whole("a,b,label\nu,p,x\nv,p,\nu,q,\nv,q,\n", |_| {}).gives(&[
        "1 0 1 0|x|",
        "0 1 1 0||",
        "1 0 0 1||",
        "0 1 0 1||",
    ]);
    piped("@relation r\n@attribute a {0,1}\n@attribute c {y,n}\n@data\n1,y\n?,n\n")
        .gives(&["0 1|y|", "0 0|n|"]);
    whole(table("x,mode\n", "$x,eco\n$y,boost"), |_| {}).says("only if --features names it: mode");
}

#[test]
fn a_window_needs_the_oldest_row_first() {
    let table = "time,x\n4,1\n3,5\n2,2\n1,7\n";
    whole(table, |o| o.windowed = true).fails(&["--newest-first"]);
    whole(table, |o| (o.windowed, o.newest_first) = (true, true)).gives(&["7||1", "2||2", "5||3", "1||4"]);
}

#[test]
fn the_pause_between_bursts_is_no_gap() {
    for (stamp, open) in
        [(|row| row / 10 * 200 + row % 10 / 3) as fn(u64) -> u64, |row| row / 20 * 400 + row % 20]
            .into_iter()
            .zip([pipe, file])
    {
        let rows: String =
            (0..200).map(|row| format!("{},{}\n", stamp(row) + row / 150 * 60_000, row % 7)).collect();
        let reading =
            Reading::of(vec![open(format!("time_ms,x\n{rows}"))], &options(|o| o.windowed = true), None);
        assert!(!reading.says("line 152: a gap").notices.contains("gaps in time"));
    }
}

#[test]
fn two_digit_years_need_an_order_unless_only_one_fits() {
    let table = || file(table("at,x,y\n", "24/03/05 10:00:$s AM,$x,$y"));
    assert_eq!(
        decode(table(), &options(|o| o.date_order = Some(DateOrder::YearFirst))).unwrap().1,
        Some(29.0)
    );
    Reading::of(vec![table()], &options(|o| o.windowed = true), None).says("dmy, mdy or ymd");
}

#[test]
fn a_rate_and_a_start_give_times_that_a_later_run_goes_on_from() {
    let times = |options: &Options, earlier: Option<Checkpoint>| {
        let (mut source, mut batch) =
            (Source::open(vec![pipe("x\n1\n2\n")], options, earlier).unwrap(), Batch::default());
        source.read(&mut batch).unwrap();
        let times: Vec<_> = batch.rows().map(|row| row.time().unwrap().to_owned()).collect();
        (times, Checkpoint::from_bytes(&source.stream().checkpoint().to_bytes()).ok())
    };
    let (first, saved) =
        times(&options(|o| (o.rate, o.start) = (Some(4.0), Some("2024-01-31 10:00".into()))), None);
    assert_eq!(first, ["2024-01-31T10:00:00", "2024-01-31T10:00:00.25"]);
    assert_eq!(times(&Options::default(), saved).0, ["2024-01-31T10:00:00.5", "2024-01-31T10:00:00.75"]);
}

#[test]
fn a_saved_stream_keeps_a_counter_that_it_learned_from() {
    let earlier = Checkpoint::of_features(&names("t,x,y"));
    let reading = Reading::of(vec![file(table("t,x,y\n", "$n,$x,$y"))], &Options::default(), Some(earlier));
    assert_eq!(reading.rows[1], "1 7.5 1.75||");
}

#[test]
fn json_rows_may_leave_out_and_gain_keys() {
    let sparse = "{\"x\":1}\n{\"x\":2,\"y\":5,\"note\":\"a\"}\n{\"x\":3,\"note\":\"b\"}\n{\"x\":4,\"y\":6,\"rare\":1}\n";
    whole(sparse, |_| {}).gives(&["1 5||", "2 5||a", "3 5||b", "4 6||"]).says("left out the key \"rare\"");
    whole("{\"x\":1}\n{\"x\":2}\n{\"x\":2}\n{\"ex\":3}\n", |_| {}).fails(&["line 4", "\"ex\""]);
    for table in [r#"{"x":{"0":1,"1":2},"y":{"0":3,"1":4}}"#, r#"{"columns":["x"],"data":[[1],[2]]}"#] {
        whole(table, |_| {}).fails(&["orient=\"records\""]);
    }
    let (open, mut saved) = (options(|o| (o.open_keys, o.late_numbers) = (true, true)), None);
    for (message, row, notice) in [
        (r#"{"x":1,"y":null}"#, "1 0||", ""),
        (r#"{"x":2,"y":1000,"battery":90}"#, "2 0||1000,90", "new keys are passed through"),
        (r#"{"y":1003,"battery":null}"#, "2 3||1003,", ""),
        (r#"{"x":4,"y":null}"#, "4 3||,", ""),
    ] {
        saved = Reading::of(vec![pipe(message)], &open, saved).gives(&[row]).says(notice).checkpoint;
    }
}

#[test]
fn other_binary_files_are_named() {
    piped(b"\x89HDF\r\n\x1a\n").fails(&["HDF5"]);
    piped((0..200).rev().collect::<Vec<u8>>()).fails(&["binary file"]);
}
