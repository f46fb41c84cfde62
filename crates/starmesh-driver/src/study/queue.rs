//! Work on many threads whose results are wanted in order.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, PoisonError};

/// Gives `each` the result of the `work` on every item, in their order, until it fails. No more than `ahead`
/// results wait or are being made beyond the one in hand.
pub(super) fn in_order<I: Sync, T: Send, E>(
    items: &[I],
    [threads, ahead]: [usize; 2],
    work: impl Fn(&I) -> T + Sync,
    mut each: impl FnMut(&I, T) -> Result<(), E>,
) -> Result<(), E> {
    if threads.min(items.len()) <= 1 {
        return items.iter().try_for_each(|item| each(item, work(item)));
    }
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    let result = |at: usize| results[at].lock().unwrap_or_else(PoisonError::into_inner);
    let mut outcome = Ok(());
    let make = |at: usize| {
        let made = work(&items[at]);
        *result(at) = Some(Box::new(made));
    };
    schedule(items.len(), [threads, ahead], &make, &mut |at| {
        outcome = result(at).take().map_or(Ok(()), |made| each(&items[at], *made));
        outcome.is_ok()
    });
    outcome
}

/// Has the threads `make` each number below `count`, and lets this one `take` them in order, until it declines.
fn schedule(
    count: usize,
    [threads, ahead]: [usize; 2],
    make: &(dyn Fn(usize) + Sync),
    take: &mut dyn FnMut(usize) -> bool,
) {
    let (announce, coming) = mpsc::sync_channel::<Receiver<()>>(ahead);
    let queue = Mutex::new(0..count);
    // Under the lock, so that results are announced in the order of their items.
    let next = |announce: &mpsc::SyncSender<_>| {
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        let (at, (done, is_done)) = (queue.next()?, mpsc::channel());
        announce.send(is_done).ok().map(|()| (at, done))
    };
    std::thread::scope(|scope| {
        for announce in std::iter::repeat_n(announce, threads.min(count)) {
            scope.spawn(move || {
                while let Some((at, done)) = next(&announce) {
                    make(at);
                    _ = done.send(());
                }
            });
        }
        let made = coming.into_iter().map_while(|is_done| is_done.recv().ok());
        _ = (0..count).zip(made).all(|(at, ())| take(at));
    });
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::in_order;

    #[test]
    fn results_come_in_order_and_few_are_made_ahead() {
        let (items, begun, mut seen) = (Vec::from_iter(0..200), AtomicUsize::new(0), Vec::new());
        let work = |&item: &usize| {
            begun.fetch_add(1, Ordering::SeqCst);
            2 * item
        };
        let stopped = in_order(&items, [4, 3], work, |&item, result| {
            assert!(begun.load(Ordering::SeqCst) <= item + 4);
            seen.push(result);
            if item == 99 { Err("enough") } else { Ok(()) }
        });
        assert_eq!((stopped, seen), (Err("enough"), Vec::from_iter((0..200).step_by(2))));
        assert!(begun.into_inner() <= 103);
    }
}
