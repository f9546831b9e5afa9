#version 460
// In place of shading, shows how each pixel came to be drawn.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Drawn drawn;
    In_uint64_t visibility;
    // What the rasterisers tallied, for the diagrams of overdraw and of the rasterisers.
    In_uint tally;
    // The pyramid's second level, for its diagram.
    PyramidLevel pyramid;
    // For the diagram of cost: the scene's word for each slot, and the `ModelCosts`.
    In_uint slot_models;
    In_uint owners;
    In_ModelCounts model_counts;
    ColorTarget picture;
    // One of the `DIAGRAM_` constants.
    uint kind;
};

#include "common/color.glsl"
#include "common/grid.glsl"
#include "common/noise.glsl"
#include "visibility/depth.glsl"
#include "visibility/payload.glsl"

const vec3 BACKGROUND = vec3(0.08);
const vec3 IMPOSTOR_PURPLE = vec3(0.85, 0.3, 0.9);
const vec3 DART_PINK = vec3(1.0, 0.75, 0.8);
const vec3 COMPUTE_GREEN = vec3(0.2, 0.8, 0.3);
const vec3 HARDWARE_ORANGE = vec3(1.0, 0.55, 0.1);

// From blue through green and yellow to red.
vec3 heat(float share) {
    return clamp(1.5 - abs(4.0 * (0.1 + 0.8 * clamp(share, 0.0, 1.0)) - vec3(3.0, 2.0, 1.0)), 0.0, 1.0);
}

vec3 random_color(uint seed) {
    return 0.2 + 0.8 * randoms(seed).rgb;
}

// From 100 triangles to 10 million.
vec3 cost_color(uint slot) {
    ModelCounts counts = pass.model_counts.at[pass.owners.at[pass.slot_models.at[slot] & (1u << MODEL_BITS) - 1]];
    return heat(log(max(float(counts.triangles), 1.0) / 100.0) / log(1e5));
}

vec3 surface_color(uint pixel, uint payload) {
    if (is_dart(payload)) return DART_PINK;
    if (pass.kind == DIAGRAM_COST) return cost_color(slot_of(payload));
    if (pass.kind == DIAGRAM_CHUNKS) return random_color(slot_of(payload) / CHUNK_SLOTS);
    VisibleCluster cluster = VisibleCluster(0, 0, 0, 0);
    if (!is_impostor(payload)) cluster = cluster_of(payload);
    if (pass.kind == DIAGRAM_CLUSTERS) return random_color(cluster.shape + scramble(slot_of(payload)));
    if (is_impostor(payload)) return IMPOSTOR_PURPLE;
    if (pass.kind == DIAGRAM_LOD) return heat(float(cluster.shape >> COARSENESS_SHIFT & 15) / 10.0);
    return (pass.tally.at[pixel] & 3) == BY_COMPUTE ? COMPUTE_GREEN : HARDWARE_ORANGE;
}

// Steps in depth are darkened, so that shapes can be told apart.
float edge_shade(ivec2 at) {
    float z = scene_z(at);
    float step = (abs(scene_z(at + ivec2(1, 0)) - z) + abs(scene_z(at + ivec2(0, 1)) - z)) / z;
    return 1.0 - 0.5 * smoothstep(0.0, 0.03, step);
}

void main() {
    ivec2 at = grid_place();
    if (!is_in_picture(at)) return;
    uint pixel = seen_index(at);
    Seen seen = seen_at(pixel);
    vec3 color = BACKGROUND;
    if (pass.kind == DIAGRAM_OVERDRAW) {
        uint fragments = pass.tally.at[pixel];
        if (fragments != 0) color = heat(log2(float(fragments)) / 5.0);
    } else if (pass.kind == DIAGRAM_PYRAMID) {
        float depth = pass.pyramid.texels.at[at.y / 16 * pass.pyramid.size.x + at.x / 16];
        if (depth != 0.0) color = heat(log2(1.0 / depth) / 16.0);
    } else if (seen.depth_bits != 0) {
        color = surface_color(pixel, seen.payload) * edge_shade(at);
    }
    pass.picture.pixels.at[pixel_index(at)] = pack_color(color, pass.picture.bgra);
}
