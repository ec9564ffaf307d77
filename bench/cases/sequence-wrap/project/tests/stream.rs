use window::Receiver;

/// Sends `count` packets, each group of seven in reverse.
fn delivered(first: u16, count: u32) -> usize {
    let mut receiver = Receiver::new(first);
    let payloads: Vec<u32> = (0..count).collect();
    let shuffled = payloads.chunks(7).flat_map(|group| group.iter().rev());
    shuffled.map(|&payload| receiver.accept(first.wrapping_add(payload as u16), payload).len()).sum()
}

#[test]
fn short_call() {
    assert_eq!(delivered(100, 700), 700);
}

#[test]
fn long_call() {
    assert_eq!(delivered(40_003, 28_000), 28_000);
}
