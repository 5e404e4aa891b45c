//! The order of results, and what an error or a panic does to the queue.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;

use super::*;

#[test]
fn results_keep_the_order_of_the_items_with_any_number_of_workers() {
    let doubles: Vec<usize> = (0..10_000).map(|n| 2 * n).collect();
    for workers in [0, 1, 2, 40] {
        let results = map(workers, 0..10_000, |n| Ok::<_, ()>(2 * n));
        assert_eq!(results.as_ref(), Ok(&doubles), "{workers}");
    }
}

#[test]
fn a_result_waits_for_that_of_a_slower_item_before_it() {
    // The second item's worker takes the third, so the second is done before the first.
    let first_and_third = Barrier::new(2);
    let results = map(2, 1..=3, |n| {
        if n != 2 {
            first_and_third.wait();
        }
        Ok::<_, ()>(n)
    });
    assert_eq!(results, Ok(vec![1, 2, 3]));
}

#[test]
fn the_earliest_error_is_returned_and_ends_endless_items() {
    let result = map(4, 0.., |n| if n < 100 { Ok(n) } else { Err(n) });
    assert_eq!(result, Err(100));
}

#[test]
fn no_item_is_started_after_an_error() {
    let started = AtomicUsize::new(0);
    let result = map(1, 0..100, |n| {
        started.fetch_add(1, Ordering::Relaxed);
        if n == 2 { Err(n) } else { Ok(n) }
    });
    assert_eq!(result, Err(2));
    assert_eq!(started.into_inner(), 3);
}

#[test]
fn workers_run_only_so_far_ahead_of_a_sink_that_fails() {
    let taken = AtomicUsize::new(0);
    let items = std::iter::repeat_with(|| taken.fetch_add(1, Ordering::Relaxed));
    let result = for_each(2, items, || Ok, |_| Err("full"));
    assert_eq!(result, Err("full"));
    assert!(taken.into_inner() <= 2 * LOOKAHEAD + 3);
}

#[test]
fn a_worker_keeps_its_state_from_item_to_item() {
    let mut totals = Vec::new();
    let new_worker = || {
        let mut total = 0;
        move |n| {
            total += n;
            Ok::<_, ()>(total)
        }
    };
    let result = for_each(1, 1..=3, new_worker, |total| {
        totals.push(total);
        Ok(())
    });
    assert_eq!(result, Ok(()));
    assert_eq!(totals, [1, 3, 6]);
}

#[test]
fn an_item_may_make_further_items() {
    let (sender, later) = channel();
    let first = (1, Some(sender));
    let items = [first]
        .into_iter()
        .chain(later.into_iter().map(|n| (n, None)));
    let results = map(3, items, |(n, sender)| {
        if let Some(sender) = sender {
            sender.send(2).unwrap();
        }
        Ok::<_, ()>(n)
    });
    assert_eq!(results, Ok(vec![1, 2]));
}

#[test]
#[should_panic = "scoped thread panicked"]
fn a_panic_in_a_worker_reaches_the_caller() {
    let _ = map(2, 0.., |n| {
        assert!(n != 5);
        Ok::<_, ()>(n)
    });
}
