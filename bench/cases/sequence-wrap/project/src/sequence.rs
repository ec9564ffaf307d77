/// A packet number, which starts again at zero after its largest value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence(pub u16);

impl Sequence {
    pub fn successor(self) -> Self {
        Sequence(self.0.wrapping_add(1))
    }

    pub fn is_before(self, other: Self) -> bool {
        (self.0.wrapping_sub(other.0) as i16) < 0
    }
}
