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
    let (announce, coming) = mpsc::sync_channel::<Receiver<T>>(ahead);
    let queue = Mutex::new(items.iter());
    // Under the lock, so that results are announced in the order of their items.
    let next = |announce: &mpsc::SyncSender<_>| {
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        let (item, (give, result)) = (queue.next()?, mpsc::channel());
        announce.send(result).ok().map(|()| (item, give))
    };
    std::thread::scope(|scope| {
        for announce in std::iter::repeat_n(announce, threads.min(items.len())) {
            let (next, work) = (&next, &work);
            scope.spawn(move || {
                std::iter::from_fn(|| next(&announce)).for_each(|(item, give)| _ = give.send(work(item)))
            });
        }
        let results = coming.into_iter().map_while(|result| result.recv().ok());
        items.iter().zip(results).try_for_each(|(item, result)| each(item, result))
    })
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
