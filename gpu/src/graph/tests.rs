//! Frames on a real device, under the validation layers.

use std::sync::Arc;

use super::staging::SEGMENT_BYTES;
use super::*;
use crate::{Buffer, Device, DeviceOptions, Error, Pipelines};

fn device() -> Arc<Device> {
    device_with_profile(false)
}

fn device_with_profile(desktop_profile: bool) -> Arc<Device> {
    let options = DeviceOptions { validate: true, garbage_in_new_memory: true, desktop_profile, ..Default::default() };
    Device::open(options, None).unwrap()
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
fn an_upload_of_any_size_takes_only_the_ring_and_leaves_the_rest_of_the_frame_alone() {
    upload_more_than_the_ring_holds(device());
}

#[test]
fn so_does_one_on_a_queue_of_its_own() {
    upload_more_than_the_ring_holds(device_with_profile(true));
}

fn upload_more_than_the_ring_holds(device: Arc<Device>) {
    let values = Vec::from_iter(0..(SEGMENT_BYTES * 5 / 2 / 4) as u32);
    let (front, back) = values.split_at(1001);
    let buffer = Buffer::<u32>::new(&device, "values", values.len()).unwrap();

    let ((counters, downloads), finished) = run(&device, |graph| {
        let early = graph.counters("early", 1u32).unwrap();
        let staged = graph.stage("staged", &[3u32, 4]).unwrap();
        let before = device.allocated_bytes();
        let spans = [Span { first: front.len(), values: back }, Span { first: 0, values: front }];
        assert_eq!(graph.upload("upload", &buffer, &spans).unwrap(), 4 * values.len() as u64);
        assert_eq!(device.allocated_bytes(), before);
        let late = graph.counters("late", 2u32).unwrap();
        ([early, late], [&buffer, &staged].map(|buffer| graph.download("download", buffer).unwrap()))
    });

    assert_eq!(counters.map(|counter| finished.read(counter.ticket)), [1, 2]);
    assert!(downloads[0].values(&finished) == values);
    assert_eq!(downloads[1].values(&finished), [3, 4]);
}

#[test]
fn independent_passes_share_barriers_and_long_ones_share_no_submission() {
    let device = device();
    let (downloads, finished) = run(&device, |graph| {
        [7u32, 8, 9].map(|value| {
            let buffer = graph.buffer("value", 1).unwrap();
            graph.upload("upload", &buffer, &[Span { first: 0, values: &[value] }]).unwrap();
            graph.apart(true, |graph| graph.download("download", &buffer).unwrap())
        })
    });
    assert_eq!(downloads.each_ref().map(|download| download.values(&finished)[0]), [7, 8, 9]);
    assert!(finished.barriers <= 2, "{}", finished.barriers);
    assert_eq!(finished.submissions, 4);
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
