//! Whitening, ranked links and the statistics, against their plain definitions.

mod data;
mod links;
mod statistics;
mod whitening;

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
