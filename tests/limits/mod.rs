//! Files and names that would exhaust the machine, or act on a terminal or a page.

mod large_inputs;
mod manifests;
mod text;
