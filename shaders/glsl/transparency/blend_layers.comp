#version 460
// Shades each pixel's blended surfaces, nearest first, and lays them over what is behind. They are ordered pixel by
// pixel, so surfaces that cross or enclose each other come out right.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    In_uint64_t visibility;
    Layers layers;
    Daylight daylight;
    EnvironmentImage environment;
    LocalLights lights;
    ShadowMaps shadows;
    // Set to 1 if a pixel's list is longer than is followed, or if it has filled a stack that is smaller than usual.
    Atomic_uint is_cut_short;
};

#include "common/grid.glsl"
#include "transparency/layers.glsl"
#include "visibility/depth.glsl"
#include "lighting/surface_light.glsl"

layout(set = 3, binding = 0, rgba16f) uniform image2D light;

// Of two at one depth, that of the greater payload is in front, as in the visibility buffer.
bool is_nearer(Layer a, Layer b) {
    return a.depth != b.depth ? a.depth > b.depth : a.payload > b.payload;
}

// The nearest layer that is behind `done` and before the opaque surface. Its depth is negative if there is none.
Layer next_layer(uint first, Layer done, float opaque_depth) {
    Layer best = Layer(-1.0, 0, 0.0, 0);
    uint next = first;
    for (uint count = 0; next != 0 && count < LONGEST_LAYER_LIST; count++) {
        Layer layer = linked_layer(next);
        if (layer.depth >= opaque_depth && is_nearer(done, layer) && is_nearer(layer, best)) best = layer;
        next = layer.next;
    }
    if (next != 0) pass.is_cut_short.at[0] = 1;
    return best;
}

void main() {
    ivec2 at = grid_place();
    if (!is_in_picture(at)) return;
    uint pixel = seen_index(at);
    uint first = pass.layers.first.at[pixel];
    if (first == 0) return;
    if (pass.layers.is_stacked && pass.layers.stack_size < MOST_LAYERS) {
        bool is_full = pass.layers.stacks.at[(pixel + 1) * pass.layers.stack_size - 1] != 0;
        if (is_full) pass.is_cut_short.at[0] = 1;
    }
    vec3 ray = pixel_ray(vec2(at));
    float opaque_depth = depth_at(pixel);
    vec3 radiance = vec3(0.0);
    vec3 transmittance = vec3(1.0);
    // Unlit layers mix as colours, and not as light.
    vec3 unlit_color = vec3(0.0);
    vec3 unlit_share = vec3(0.0);
    // No depth is above 1, so every layer is behind this one.
    Layer layer = Layer(2.0, 0, 0.0, 0);
    for (uint count = 0; count < MOST_LAYERS && any(greaterThan(transmittance, vec3(0.002))); count++) {
        layer = next_layer(first, layer, opaque_depth);
        if (layer.depth < 0.0) break;
        SurfacePoint point = triangle_point(layer.payload, ray, false);
        vec3 position = ray * (pass.view.near / layer.depth);
        PointLight lit = light_at(point, finish_of(point, layer.payload), position, at);
        vec3 share = transmittance * layer.alpha;
        if (pass.daylight.has_unlit && is_unlit(point.surface)) {
            unlit_color += color_of_light(lit.radiance) * share;
            unlit_share += share;
        } else {
            radiance += lit.radiance * share;
        }
        transmittance *= mix(vec3(1.0), lit.passed, layer.alpha);
    }
    vec4 behind = imageLoad(light, at);
    float mark = max(behind.a, float(luminance(transmittance) < 0.7));
    radiance += behind.rgb * transmittance;
    if (unlit_share != vec3(0.0)) {
        vec3 rest = max(1.0 - unlit_share, 1e-4);
        radiance = light_shown_as(unlit_color + color_of_light(radiance / rest) * rest);
    }
    imageStore(light, at, vec4(tamed(radiance), mark));
}
