#version 460
// Marks the stale pages that shading may read, which are the ones to draw. One invocation a block of 4 × 4 pixels.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    In_uint64_t visibility;
    Layers layers;
    ShadowGrid grid;
    Affine sun_from_view;
    In_uint stale_rows;
    Atomic_uint dirty_rows;
};

#include "common/grid.glsl"
#include "shadows/pages.glsl"
#include "transparency/layers.glsl"
#include "visibility/depth.glsl"

layout(constant_id = 0) const bool HAS_LAYERS = true;

// No pixel's centre is farther than this from its block's.
const float BLOCK_RADIUS = 2.2;

struct DepthRange {
    float nearest;
    float farthest;
};

// Sky has a depth of 0, and takes no shadow.
void widen(inout DepthRange range, float depth) {
    range.nearest = max(range.nearest, depth);
    range.farthest = min(range.farthest, depth > 0.0 ? depth : 1.0);
}

void widen_by_layers(inout DepthRange range, uint pixel) {
    uint next = pass.layers.first.at[pixel];
    for (uint count = 0; next != 0 && count < LONGEST_LAYER_LIST; count++) {
        Layer layer = linked_layer(next);
        widen(range, layer.depth);
        next = layer.next;
    }
}

void mark(uint cascade, PageRange pages) {
    if (has_no_pages(pages)) return;
    for (int row = pages.first.y; row <= pages.last.y; row++) {
        uint index = row_index(cascade, row);
        uint bits = column_bits(pages) & pass.stale_rows.at[index];
        if (bits != 0 && (bits & ~pass.dirty_rows.at[index]) != 0) atomicOr(pass.dirty_rows.at[index], bits);
    }
}

void main() {
    ivec2 corner = grid_place() * 4;
    if (!is_in_picture(corner)) return;
    DepthRange range = DepthRange(0.0, 1.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        widen(range, depth_at(seen_index(corner + ivec2(i % 4, i / 4))));
    }
    for (int i = 0; HAS_LAYERS && i < 16; i++) {
        widen_by_layers(range, seen_index(corner + ivec2(i % 4, i / 4)));
    }
    if (range.nearest == 0.0) return;

    // Every point that the block shows lies within `spread` of the line between these two.
    vec3 ray = pixel_ray(vec2(corner) + 1.5);
    float farthest_z = pass.view.near / range.farthest;
    vec3 near_end = apply(pass.sun_from_view, ray * (pass.view.near / range.nearest));
    vec3 far_end = apply(pass.sun_from_view, ray * farthest_z);
    float spread = BLOCK_RADIUS * farthest_z / pass.view.focal;
    vec3 center = (near_end + far_end) / 2.0;
    vec3 extent = abs(far_end - near_end) / 2.0 + spread;
    for (uint index = 0; index < CASCADES; index++) {
        Cascade cascade = pass.grid.cascades[index];
        if (center.z - extent.z > cascade.far) continue;
        Footprint area = texels_under(index, center, extent + float(SHADOW_REACH + 1) / cascade.focal);
        mark(index, pages_under(index, area.first, area.last));
        float radius = pass.grid.radius;
        float outermost = max(towards_edge(cascade, radius, near_end), towards_edge(cascade, radius, far_end));
        if (outermost + (spread * cascade.focal + 1.0) / radius < 1.0 - BLENDED_RIM) break;
    }
}
