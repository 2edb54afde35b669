//! An operator's ordinary mistakes, none of which may lose a world or leak.

mod exposure;
mod gems;
mod history;
mod identities;
mod lineage;
mod rotation;
mod starts;
mod text_files;
