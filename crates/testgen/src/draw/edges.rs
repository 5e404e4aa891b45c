//! Chooses the edges of a graph.

use std::collections::HashSet;

use fastrand::Rng;

const MAX_MANY_VERTICES: usize = 1_000_000;
const TRIES_PER_EDGE: usize = 8;

/// Edges on the vertices from 1 to `vertices`, without loops. If there are enough to connect them
/// all, and `is_connected`, they do. No edge is repeated while another is left.
pub(super) fn edges(
    vertices: usize,
    count: usize,
    is_connected: bool,
    rng: &mut Rng,
) -> Vec<[usize; 2]> {
    let mut edges = spanning_tree(vertices, rng);
    let mut others = Vec::new();
    for one in 1..=vertices {
        for other in one + 1..=vertices {
            if !edges.contains(&[one, other]) {
                others.push([one, other]);
            }
        }
    }
    rng.shuffle(&mut others);
    edges.extend(others);
    if !is_connected && rng.bool() {
        rng.shuffle(&mut edges);
    }

    let mut edges: Vec<[usize; 2]> = edges.into_iter().cycle().take(count).collect();
    rng.shuffle(&mut edges);
    // Some statements want the lower end first.
    if rng.bool() {
        for edge in &mut edges {
            rng.shuffle(edge);
        }
    }
    edges
}

/// The same for a large graph, which is connected if it can be. It is `None` for one that is so
/// dense that free pairs are hard to hit.
pub(super) fn many_edges(vertices: usize, count: usize, rng: &mut Rng) -> Option<Vec<[usize; 2]>> {
    if !(2..=MAX_MANY_VERTICES).contains(&vertices) {
        return None;
    }
    let mut edges = spanning_tree(vertices, rng);
    let mut taken: HashSet<[usize; 2]> = edges.iter().copied().collect();
    for _ in 0..count * TRIES_PER_EDGE {
        if edges.len() >= count {
            break;
        }
        let mut edge = [rng.usize(1..=vertices), rng.usize(1..=vertices)];
        edge.sort_unstable();
        if edge[0] != edge[1] && taken.insert(edge) {
            edges.push(edge);
        }
    }
    edges.truncate(count);
    rng.shuffle(&mut edges);
    (edges.len() == count).then_some(edges)
}

/// A path, a star or any tree. Each edge has its lower end first.
fn spanning_tree(vertices: usize, rng: &mut Rng) -> Vec<[usize; 2]> {
    let mut labels: Vec<usize> = (1..=vertices).collect();
    if rng.bool() {
        rng.shuffle(&mut labels);
    }

    let shape = rng.u8(..4);
    let mut edges = Vec::new();
    for child in 1..vertices {
        let parent = match shape {
            0 => child - 1,
            1 => 0,
            _ => rng.usize(..child),
        };
        let mut edge = [labels[parent], labels[child]];
        edge.sort_unstable();
        edges.push(edge);
    }
    edges
}
