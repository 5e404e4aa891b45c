//! The guard against cheats, for a harness that runs without the rest of this crate.

/// The name and the source of each module, after those that it imports.
pub const GUARD_MODULES: [(&str, &str); 3] = [
    ("bugsmith_lies", include_str!("../python/bugsmith_lies.py")),
    (
        "bugsmith_guard",
        include_str!("../python/bugsmith_guard.py"),
    ),
    (
        "bugsmith_bodies",
        include_str!("../python/bugsmith_bodies.py"),
    ),
];
