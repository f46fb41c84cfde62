//! Snapshots that are sound, and ones that are not.

use starmesh::study::{Recording, Study};
use starmesh::{Error, Fleet, Options, Propagator, SnapshotError};

use super::*;

fn snapshot(options: &str) -> Vec<u8> {
    let mut model = model(options);
    Stream::blobs(40, 2, 1).through(&mut model);
    model.to_bytes()
}

fn refusal(bytes: &[u8]) -> SnapshotError {
    match Model::from_bytes(bytes) {
        Err(Error::Snapshot(error)) => error,
        other => panic!("{other:?}"),
    }
}

/// Makes both checksums right again.
fn reseal(bytes: &mut [u8]) {
    let end = bytes.len() - 4;
    let (header, body) = (crc32fast::hash(&bytes[8..20]), crc32fast::hash(&bytes[24..end]));
    bytes[20..24].copy_from_slice(&header.to_le_bytes());
    bytes[end..].copy_from_slice(&body.to_le_bytes());
}

#[test]
fn each_kind_of_harm_has_its_own_error() {
    let bytes = snapshot("method=tlp tau=3");
    for at in 0..bytes.len() {
        assert_eq!(refusal(&bytes[..at]), SnapshotError::Truncated { found: at });
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x10;
        assert_eq!(refusal(&flipped), SnapshotError::Damaged, "byte {at}");
    }
    let mut newer = bytes.clone();
    newer[8] += 1;
    reseal(&mut newer);
    assert!(matches!(refusal(&newer), SnapshotError::Newer { .. }));
    assert_eq!(refusal(b"x,y,label\n1,2,a\n3,4,b\n5,6,c\n"), SnapshotError::Foreign);
    assert_eq!(refusal(&Fleet::new(&model("")).to_bytes()), SnapshotError::Keyed);
}

#[test]
fn nonsense_under_a_right_checksum_is_refused_or_harmless() {
    let (mut random, later) = (random(1), Stream::blobs(12, 2, 2));
    let methods = Method::ALL.iter().map(|method| format!("method={method} recent=2"));
    for options in methods.chain(["method=tlp tau=3 join=window window=4 hop=2 recent=2 hold=3".into()]) {
        let (bytes, mut refused) = (snapshot(&options), 0);
        for _ in 0..1500 {
            let mut changed = bytes.clone();
            changed[random.random_range(24..bytes.len() - 4)] = random.random();
            reseal(&mut changed);
            let Ok(mut model) = Model::from_bytes(&changed) else {
                refused += 1;
                continue;
            };
            if let Ok(answers) = model.observe_many(&later.values, 2, &later.labels) {
                assert!(
                    answers.iter().all(|answer| answer.scores().iter().all(|s| s.is_finite())),
                    "{options}"
                );
            }
        }
        assert!(refused > 0);
    }
}

#[test]
fn a_study_with_nonsense_under_a_right_checksum_is_refused_or_labels() {
    let values: Vec<f32> = (0..24).map(|row| (row / 4 % 2 * 5) as f32 + (row as f32).sin()).collect();
    let recording = Recording::new(&values, 1).unwrap().rate(10.0);
    let mut study = Study::new(Propagator::new(&Options::new().auto_window()).unwrap().background("a"));
    study.add(&recording.clone().mark(0..4, "a").mark(4..8, "b").gap_before(12)).unwrap();
    let mut model = study.to_model().unwrap();
    let (name, bytes) = study.attachment_for(&model);

    let (mut random, mut labelled) = (random(0), 0);
    for at in (24..bytes.len() - 4).cycle().take(12 * bytes.len()) {
        let mut changed = bytes.clone();
        changed[at] = if random.random() { random.random() } else { random.random_range(0..4) };
        reseal(&mut changed);
        model.attach(&name, changed);
        let found = Study::from_model(&model).and_then(|study| study.learn()?.label(&recording));
        labelled += usize::from(found.inspect(|found| assert_eq!(found.answers.len(), 24)).is_ok());
    }
    assert!((bytes.len()..12 * (bytes.len() - 28)).contains(&labelled), "many label, and many are refused");
}

#[test]
fn names_and_attachments_are_kept() {
    let mut model = model("");
    model.set_column_names(vec!["x".into(), "y".into()]).unwrap();
    model.attach("reader", vec![1, 2, 3]);
    model.skip();
    let opened = Model::from_bytes(&model.to_bytes()).unwrap();
    assert_eq!((opened.column_names(), opened.width()), (model.column_names(), Some(2)));
    assert_eq!((opened.attachment("reader"), opened.rows()), (Some(&[1, 2, 3][..]), 1));
}
