use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::super::made_up::{random_rows, spelled};
use super::*;

fn report(classes: &[&str], background: Option<usize>) -> Report {
    Report::new("study", &Vec::from_iter(classes.iter().map(ToString::to_string)), background)
}

fn likeness(distance: f64, is_unlike: bool, reason: Option<&str>) -> Option<Likeness> {
    Some(Likeness { distance, is_unlike, reason: reason.map(String::from) })
}

/// The page's words, with a space wherever there were tags.
fn text(report: &Report) -> String {
    let page = report.to_html().replace("<bdi>", "").replace("</bdi>", "");
    let pieces = page.split_once("</style>").unwrap().1.split('<');
    let words =
        pieces.filter_map(|piece| piece.split_once('>')).flat_map(|(_, text)| text.split_whitespace());
    Vec::from_iter(words).join(" ")
}

fn unsure(mut ethogram: Ethogram) -> Ethogram {
    ethogram.bouts.iter_mut().for_each(|bout| bout.confidence = 0.5);
    ethogram
}

#[track_caller]
fn assert_says(report: &Report, phrases: &[&str]) {
    let text = text(report);
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no {phrase:?} in {text:?}"));
}

#[test]
fn a_study_is_summed_up_without_its_unlike_files() {
    let mut report = report(&["quiet", "song", "call"], Some(0));
    report.add(&spelled("one", "aaBBBBacaa", 1.0), likeness(1.0, false, None));
    report.add(&spelled("two", "aaaabbacaa", 1.0), likeness(1.5, false, None));
    report.add(&unsure(spelled("odd", "cccccbbbbb", 1.0)), likeness(1.2, true, Some("ax is constant")));
    report.add_failure("torn", "it ends early");
    assert_says(
        &report,
        &[
            "On average over 2 files, events take 40.0% of the time, led by “song” with 30.0%;",
            "2 files need attention",
            "3 files read, 1 with marks · 30.0 s · 12 bouts",
            "1 file could not be read. torn it ends early",
            "Do not trust these answers. odd ax is constant",
            "call 10.0% ± 0.0 2 1.0 s 2 song 30.0% ± 14.1 2 3.0 s 2 quiet 60.0% ± 14.1 6 2.0 s 2",
            "looking through “quiet” from ↓ to → call song bouts call 0 song 100 2",
            "quiet 50 50 4",
            "odd 1.20 unlike : ax is constant two 1.50 one 1.00",
            "No unmarked bout is both unsure and long enough",
        ],
    );
}

#[test]
fn suggestions_are_placed_in_each_file_s_own_unit() {
    let mut report = report(&["rest", "run"], None);
    report.add(&unsure(spelled("timed", "AAAAAbbbbb", 0.08)), None);
    report.add(&Ethogram { unit: Unit::Rows, ..unsure(spelled("plain", "BBaaaaaa", 1.0)) }, None);
    assert_says(
        &report,
        &[
            "On average over 2 files, “rest” takes 62.5% of the time and “run” 37.5%.",
            "2.1 min · 8 rows",
            "timed 0:01:02.500 0:02:05.000 62.5 s run 0.50",
            "plain row 2 row 7 6 rows rest 0.50",
        ],
    );
    assert!(!text(&report).contains("Least like") && !text(&report).contains("attention"));
}

#[test]
fn no_name_becomes_markup() {
    let hostile = "\"'></title></style><script>alert(1)</script>";
    let mut report = Report::new(hostile, &[hostile; 3].map(String::from), Some(0));
    report.add(&unsure(spelled(hostile, "abbbbbac", 1.0)), likeness(1.0, false, Some(hostile)));
    report.add(&spelled(hostile, "ab", 1.0), likeness(9.0, true, Some(hostile)));
    report.add_failure(hostile, hostile);
    let page = report.to_html();
    assert!(page.contains("&lt;script&gt;"));
    for markup in ["<script", "\"'>", "src=", "href=", "url("] {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn a_study_with_nothing_to_show_says_so() {
    let mut report = report(&["quiet", "song"], Some(0));
    assert_says(&report, &["Nothing was labelled."]);
    (0..8).for_each(|nth| report.add_failure(&nth.to_string(), "empty"));
    assert_says(&report, &["Nothing was labelled; 8 files need attention", "4 empty 3 more 5 empty"]);
    report.add(&spelled("odd", "b", 1.0), likeness(7.0, true, None));
    assert_says(&report, &["No file has answers to trust", "odd its distance from them is 7.00"]);
    report.add(&spelled("night", "aaa", 1.0), None);
    assert_says(&report, &["In night , no event was found"]);
}

#[test]
fn numbers_that_are_none_do_not_reach_the_page() {
    for odd in [0.0, -1.0, f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE] {
        for (classes, background) in [(&[][..], Some(0)), (&["a"], Some(0)), (&["a", "b"], Some(7))] {
            let mut report = report(classes, background);
            let mut ethogram = unsure(spelled("", "AAAAAbbbbbzzzzzaaaaa", 1.0));
            report.add(&Ethogram { length: odd, ..ethogram.clone() }, likeness(odd, false, None));
            ethogram.bouts[1].span.end = odd;
            ethogram.bouts[3].confidence = odd.min(1.0);
            report.add(&ethogram, likeness(odd, false, None));
            report.add(&spelled("empty", "", 1.0), None);
            let page = report.to_html();
            assert!(!page.contains("NaN") && !page.contains("inf"), "{odd} {classes:?}");
        }
    }
}

#[test]
fn a_thousand_busy_files_make_a_small_page() {
    let mut report = report(&["a", "b", "c"], None);
    let mut ethogram = unsure(spelled("", &random_rows(&mut Pcg64::seed_from_u64(3), 10_000), 1.0));
    for nth in 0..1_000 {
        ethogram.key = format!("file {nth}");
        report.add(&ethogram, None);
    }
    let page = report.to_html();
    assert!(page.contains("file 999") && page.len() < 1_500_000, "{} bytes", page.len());
}
