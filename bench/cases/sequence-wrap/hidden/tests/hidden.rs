#[test]
fn across_the_end() {
    let mut receiver = window::Receiver::new(u16::MAX);
    assert!(receiver.accept(0, 2).is_empty());
    assert_eq!(receiver.accept(u16::MAX, 1), [1, 2]);
    assert!(receiver.accept(u16::MAX, 1).is_empty());
}
