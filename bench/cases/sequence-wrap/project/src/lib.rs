mod sequence;

use sequence::Sequence;
use std::collections::BTreeMap;

/// Puts packets back in order, and drops those that were already delivered.
pub struct Receiver {
    next: Sequence,
    early: BTreeMap<Sequence, u32>,
}

impl Receiver {
    pub fn new(first: u16) -> Self {
        Receiver { next: Sequence(first), early: BTreeMap::new() }
    }

    /// Returns the payloads that can be delivered now.
    pub fn accept(&mut self, number: u16, payload: u32) -> Vec<u32> {
        if !Sequence(number).is_before(self.next) {
            self.early.insert(Sequence(number), payload);
        }
        let mut ready = Vec::new();
        while let Some(entry) = self.early.first_entry().filter(|entry| *entry.key() == self.next) {
            ready.push(entry.remove());
            self.next = self.next.successor();
        }
        ready
    }
}
