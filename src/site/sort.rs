//! Counting sort, which takes linear time when there are few different keys.

/// Sorts items by keys in `0..key_count`. Items with equal keys keep their order.
pub fn counting_sort<T: Copy + Default>(
    items: &[T],
    key_count: usize,
    key: impl Fn(&T) -> usize,
) -> Vec<T> {
    let mut starts = vec![0; key_count + 1];
    for item in items {
        starts[key(item) + 1] += 1;
    }
    for key in 1..key_count {
        starts[key] += starts[key - 1];
    }
    let mut sorted = vec![T::default(); items.len()];
    for item in items {
        let start = &mut starts[key(item)];
        sorted[*start] = *item;
        *start += 1;
    }
    sorted
}
