//! Frames on a real device, under the validation layers.

use std::sync::Arc;

use super::staging::MOST_STAGED_BYTES;
use super::*;
use crate::{Buffer, Device, DeviceOptions, Error, Pipelines};

fn device() -> Arc<Device> {
    Device::open(DeviceOptions { validate: true, garbage_in_new_memory: true, ..Default::default() }, None).unwrap()
}

fn run<T>(device: &Arc<Device>, record: impl FnOnce(&mut Graph) -> T) -> (T, Finished) {
    let mut commands = Commands::new(device).unwrap();
    let mut pipelines = Pipelines::new(device, None).unwrap();
    let mut transients = Transients::default();
    let mut graph = Graph::begin("test", &mut commands, &mut pipelines, &mut transients).unwrap();
    let recorded = record(&mut graph);
    graph.submit().unwrap();
    (recorded, commands.wait().unwrap().unwrap())
}

#[test]
fn an_upload_of_any_size_takes_a_bounded_staging_area_and_leaves_the_rest_of_the_frame_alone() {
    let device = device();
    let values = Vec::from_iter(0..(MOST_STAGED_BYTES * 5 / 2 / 4) as u32);
    let (front, back) = values.split_at(1001);
    let buffer = Buffer::<u32>::new(&device, "values", values.len()).unwrap();

    let ((counters, downloads), finished) = run(&device, |graph| {
        let early = graph.counters("early", 1u32).unwrap();
        let staged = graph.stage("staged", &[3u32, 4]).unwrap();
        let before = device.allocated_bytes();
        let spans = [Span { first: front.len(), values: back }, Span { first: 0, values: front }];
        assert_eq!(graph.upload("upload", &buffer, &spans).unwrap(), 4 * values.len() as u64);
        assert!(device.allocated_bytes() - before <= MOST_STAGED_BYTES);
        let late = graph.counters("late", 2u32).unwrap();
        ([early, late], [&buffer, &staged].map(|buffer| graph.download("download", buffer).unwrap()))
    });

    assert_eq!(counters.map(|counter| finished.read(counter.ticket)), [1, 2]);
    assert!(downloads[0].values(&finished) == values);
    assert_eq!(downloads[1].values(&finished), [3, 4]);
}

#[test]
fn a_buffer_beyond_the_devices_largest_is_refused_by_name() {
    let device = device();
    let length = device.capabilities().largest_buffer_bytes as usize + 1;
    let Err(Error::Unsupported(message)) = Buffer::<u8>::new(&device, "geometry", length) else { panic!() };
    assert!(message.contains("geometry") && message.contains("MiB"), "{message}");
}

#[test]
fn new_memory_holds_garbage_if_that_is_asked_for() {
    let device = device();
    let buffer = Buffer::<u32>::new(&device, "new", 4).unwrap();
    let (download, finished) = run(&device, |graph| graph.download("download", &buffer).unwrap());
    // Only memory that the CPU can see is filled, and on a software driver that is all of it.
    assert!(!device.capabilities().is_software || download.values(&finished) == [0xa5a5_a5a5; 4]);
}
