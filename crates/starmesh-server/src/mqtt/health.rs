//! Whether the bridge is taking in messages, for the health check.

use tokio::sync::watch;

/// What the bridge says of itself.
#[derive(Default)]
pub(super) struct Condition {
    pub subscription: Subscription,
    /// The topics whose messages wait for the store, and hold up all later ones.
    pub waiting: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Subscription {
    #[default]
    Unconnected,
    Refused,
    Granted,
}

/// The bridge holds the other end, so it cannot end unseen, even by a panic.
pub(crate) struct Health(pub(super) watch::Receiver<Condition>);

impl Health {
    /// Why no message is being learned, if none is.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        if self.0.has_changed().is_err() {
            return Some("the MQTT bridge has stopped; see the log, and restart the server");
        }
        match *self.0.borrow() {
            Condition { subscription: Subscription::Unconnected, .. } => {
                Some("there is no connection to the MQTT broker; the server keeps trying")
            }
            Condition { subscription: Subscription::Refused, .. } => {
                Some("the MQTT broker refused the subscription; check --mqtt-topic and the user's rights")
            }
            Condition { waiting: 1.., .. } => {
                Some("MQTT messages are waiting for the store, whose disk may be full")
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bridge_that_panics_while_subscribed_is_reported() {
        let (bridge, seen) = watch::channel(Condition { subscription: Subscription::Granted, waiting: 0 });
        let health = Health(seen);
        assert_eq!(health.fault(), None);
        let run = move || {
            let _held = bridge;
            panic!("the bridge fails");
        };
        assert!(std::thread::spawn(run).join().is_err());
        assert!(health.fault().is_some_and(|fault| fault.contains("stopped")));
    }
}
