//! What belongs to no one feature.

shared! {
    ---
    /// The arguments of an indirect dispatch.
    struct DispatchCommand {
        width: u32,
        height: u32,
        depth: u32,
    }

    /// The arguments of an indirect draw.
    struct DrawCommand {
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    }
}
