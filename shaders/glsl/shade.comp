#version 460
// Shades each pixel of the visibility buffer once, and finds where it was in the last frame.
#include "surface_light.glsl" // With textures.glsl.
#include "tone.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

Surface impostor_surface(uint payload, ivec2 pixel, out vec3 normal, out uint slot) {
    Impostor impostor = impostor_of(payload);
    uint texel = impostor_texel(impostor, pixel - first_pixel(impostor));
    slot = impostor.slot;
    normal = from_octahedron(unpackSnorm4x8(texel).zw) / frame.scene.scales.at[slot];
    normal = normalize(linear_part(frame.view.view_from_world) * (instance_rotation(slot) * normal));
    return In_Surface(geometry_at(impostor.palette)).at[texel >> 8 & 255];
}

// A layer of cloud, infinitely far. `direction` is in view space.
vec3 clouded(vec3 clear, vec3 direction) {
    vec3 world = direction * linear_part(frame.view.view_from_world);
    if (world.y < 0.02) return clear;
    vec2 p = world.xz / (world.y + 0.12) * 1.6 + 0.01 * abs(frame.time - 1800.0);
    float thickness = 0.55 * noise(p) + 0.27 * noise(mat2(1.6, 1.2, -1.2, 1.6) * p) + 0.18 * noise(mat2(1.5, 4.9, -4.9, 1.5) * p);
    float sunward = max(dot(direction, frame.sky.sun_direction), 0.0);
    vec3 cloud = 1.2 * frame.sky.skylight + 0.5 * frame.sky.afterglow + frame.sky.sun_color * (0.2 + 0.3 * sunward * sunward) * (1.0 - 0.7 * smoothstep(0.6, 0.85, thickness));
    return mix(clear, cloud, smoothstep(0.52, 0.72, thickness) * smoothstep(0.02, 0.2, world.y) * 0.9);
}

// The mean of the four nearest texels of ambient occlusion, of those that lie at about this z.
float openness(ivec2 at, float z) {
    ivec2 size = (ivec2(frame.view.size) + 1) / 2;
    vec2 sum = vec2(1e-3);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 from = clamp((at - 1 >> 1) + ivec2(i & 1, i >> 1), ivec2(0), size - 1);
        uint word = frame.look.occlusion.at[from.y * size.x + from.x];
        sum += vec2(float(word & 255) / 255.0, 1.0) * max(1.0 - abs(uintBitsToFloat(word) - z) / (0.06 * z), 0.0);
    }
    return sum.x / sum.y;
}

// Where a point of an instance was before the instance was last moved.
vec3 before_moving(vec3 position, uint slot) {
    if ((frame.look.moved_bits >> (slot & 63) & 1) == 0) return position;
    uint low = 0, high = frame.look.moved_count - 1;
    while (low < high) {
        uint middle = (low + high) / 2;
        bool after = frame.look.moved.at[middle].slot < slot;
        low = after ? middle + 1 : low;
        high = after ? high : middle;
    }
    if (frame.look.moved.at[low].slot != slot) return position;
    mat3 turn = linear_part(frame.view.view_from_world);
    vec3 origin = instance_origin(slot);
    return turn * (origin + apply(frame.look.moved.at[low].before, position * turn - origin));
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, frame.view.size))) return;
    uint pixel = at.y * frame.view.size.x + at.x;
    uvec2 seen = In_uvec2(frame.visibility).at[pixel];
    vec3 ray = pixel_ray(vec2(at)), radiance, last = linear_part(frame.look.last_from_view) * ray;
    if (seen.y == 0) {
        radiance = sky(normalize(ray));
        if (LOOK && look_has(LOOK_ATMOSPHERE)) radiance = clouded(radiance, normalize(ray));
        // The sky is fogged too, so that what fades into the fog leaves no outline.
        if (has_fog()) radiance = frame.fog.color;
    } else {
        vec3 normal, swing = vec3(0.0), position = ray * (frame.view.near / uintBitsToFloat(seen.y));
        uint slot;
        Surface surface;
        if (seen.x >= FIRST_IMPOSTOR_PAYLOAD) surface = impostor_surface(seen.x, at, normal, slot);
        else surface = triangle_surface(seen.x, ray, normal, slot, swing);
        if (LOOK && look_has(LOOK_OCCLUSION)) surface.occlusion *= openness(at, position.z);
        radiance = light_at(surface, position, normal, at);
        if (LOOK && look_has(LOOK_TEMPORAL)) last = apply(frame.look.last_from_view, before_moving(position + swing, slot));
    }
    if (LOOK && look_has(LOOK_TEMPORAL)) {
        vec2 velocity = last.z > 0.0 ? last.xy / last.z * frame.look.last_focal - ray.xy * frame.view.focal : vec2(3e4);
        frame.look.velocities.at[pixel] = packHalf2x16(clamp(velocity, -3e4, 3e4));
    }
    if (frame_has(KEEP_RADIANCE)) frame.radiance.at[pixel] = pack_radiance(radiance);
    else write_color(pixel, tone_map(radiance));
}
