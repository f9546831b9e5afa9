// Puts a proxy before the eye. Needs `pass.view` and `pass.far`.
#include "common/noise.glsl"
#include "common/view.glsl"

struct PlacedProxy {
    // Of its rectangle's middle, from the eye and along the world's axes.
    vec3 origin;
    vec2 half_size;
    vec2 gradient;
    // How far its instances stand above and below the rectangle at most.
    float relief;
    // These three are its look's, at its scale.
    float bottom;
    float height;
    float radius;
    uint look;
    float weight;
    // It stays the same for as long as the proxy does.
    uint seed;
};

PlacedProxy place_proxy(uint index) {
    Proxy stored = pass.far.proxies.at[index];
    ivec3 cell = pass.far.blocks.at[index / BLOCK_PROXIES].cell;
    vec2 scale_and_relief = unpackHalf2x16(stored.scale_and_relief);
    PlacedProxy proxy;
    proxy.origin = cell_offset(cell) + stored.position;
    proxy.half_size = unpackHalf2x16(stored.half_size);
    proxy.gradient = unpackHalf2x16(stored.gradient);
    proxy.relief = scale_and_relief.y;
    proxy.bottom = pass.far.looks.records.at[stored.look].bottom * scale_and_relief.x;
    proxy.height = pass.far.looks.records.at[stored.look].height * scale_and_relief.x;
    proxy.radius = pass.far.looks.records.at[stored.look].radius * scale_and_relief.x;
    proxy.look = stored.look;
    proxy.weight = stored.weight;
    uvec3 bits = floatBitsToUint(stored.position) + uvec3(cell) * 0x9e3779b9u;
    proxy.seed = hash_with(hash_with(scramble(bits.x + stored.look), bits.y), bits.z);
    return proxy;
}

// From 0 for a look's lowest elevation to just under its last. `up` is the y of the direction to the viewer.
float elevation_place(float up) {
    float place = (degrees(asin(clamp(up, -1.0, 1.0))) - LOWEST_ELEVATION) / ELEVATION_STEP;
    return clamp(place, 0.0, float(LOOK_ELEVATIONS - 1) - 1e-3);
}

// The square metres that all of its instances would cover if none hid another.
float covered_area(PlacedProxy proxy, float up) {
    float place = elevation_place(up);
    uint below = uint(place);
    float lower = pass.far.looks.records.at[proxy.look].areas[below];
    float upper = pass.far.looks.records.at[proxy.look].areas[below + 1];
    return proxy.weight * mix(lower, upper, place - float(below));
}

// Upwards from its rectangle, with a y of 1.
vec3 proxy_normal(PlacedProxy proxy) {
    return vec3(-proxy.gradient.x, 1.0, -proxy.gradient.y);
}
