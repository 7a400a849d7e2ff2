//! Handing on a long list without holding it twice.

/// How many items leave before their room is given back.
const STRIDE: usize = 4096;

/// As `into_iter`, but the list shrinks on the way.
pub fn draining<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    items.reverse();
    std::iter::from_fn(move || {
        if items.capacity() - items.len() >= STRIDE {
            items.shrink_to_fit();
        }
        items.pop()
    })
}
