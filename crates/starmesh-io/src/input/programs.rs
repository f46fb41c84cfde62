//! The programs that readers start, which must end with their stream even while a reader waits on one.

use std::process::Child;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Clones share one list.
#[derive(Debug, Clone, Default)]
pub(crate) struct Programs(Arc<Mutex<Vec<Weak<Mutex<Child>>>>>);

/// A running program, which is ended when this is dropped.
pub(crate) struct Program(Arc<Mutex<Child>>);

/// Ends all of the programs when it is dropped.
pub(crate) struct KillOnDrop(pub Programs);

impl Programs {
    pub(crate) fn adopt(&self, child: Child) -> Program {
        let child = Arc::new(Mutex::new(child));
        lock(&self.0).push(Arc::downgrade(&child));
        Program(child)
    }
}

impl Program {
    pub(crate) fn child(&self) -> MutexGuard<'_, Child> {
        lock(&self.0)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let mut child = self.child();
        _ = child.kill();
        _ = child.wait();
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        lock(&self.0.0).iter().filter_map(Weak::upgrade).map(Program).for_each(drop);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
