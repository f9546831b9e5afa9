#version 460
// Shades each pixel's blended surfaces, nearest first, and lays them over what is behind. They are ordered pixel by
// pixel, so surfaces that cross or enclose each other come out right.
#include "surface_light.glsl" // With textures.glsl.

layout(local_size_x = 8, local_size_y = 8) in;

// What lies behind this many is left out.
const uint MOST_LAYERS = 16;

// Of two at one depth, that of the greater identity is in front, as in the visibility buffer.
bool is_nearer(Layer a, Layer b) {
    return a.depth != b.depth ? a.depth > b.depth : identity(a.payload) > identity(b.payload);
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, frame.view.size))) return;
    uint pixel = pixel_index(at), first = frame.first_layers.at[pixel];
    if (first == 0) return;
    vec3 ray = pixel_ray(vec2(at)), radiance = vec3(0.0);
    float opaque = In_float(frame.visibility).at[2 * pixel + 1], passed = 1.0;
    Layer done = Layer(2.0, 0, 0.0, 0);
    for (uint count = 0; count < MOST_LAYERS && passed > 0.002; count++) {
        Layer best = Layer(-1.0, 0, 0.0, 0);
        for (uint next = first; next != 0;) {
            Layer layer = In_Layer(frame.lists[LIST_LAYERS].address).at[next - 1];
            if (layer.depth >= opaque && is_nearer(done, layer) && is_nearer(layer, best)) best = layer;
            next = layer.next;
        }
        if (best.depth < 0.0) break;
        vec3 normal, swing;
        uint slot;
        Surface surface = triangle_surface(best.payload, ray, normal, slot, swing);
        radiance += light_at(surface, ray * (frame.view.near / best.depth), normal, at) * (passed * best.alpha);
        passed *= 1.0 - best.alpha;
        done = best;
    }
    frame.radiance.at[pixel] = pack_radiance(radiance + radiance_at(at) * passed) | uvec2(0, passed < 0.7 ? 1 << 16 : 0);
}
