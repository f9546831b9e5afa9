#version 460
// Shades each pixel of the visibility buffer once, and finds where it was in the last frame.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    In_uint64_t visibility;
    Daylight daylight;
    ShadowMaps shadows;
    bool has_ambient_occlusion;
    // What ambient_occlusion.comp wrote.
    In_uint ambient_occlusion;
    Reprojection reprojection;
    // More passes will work on the light, so it goes to `radiance`. Otherwise it is tone-mapped into `picture`.
    bool keeps_radiance;
    Out_uvec2 radiance;
    ColorTarget picture;
};

#include "common/dispatch.glsl"
#include "visibility/depth.glsl"
#include "visibility/impostor.glsl"
#include "lighting/surface_light.glsl"
#include "post/tone.glsl"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;

SurfacePoint impostor_point(uint payload, ivec2 pixel) {
    Impostor impostor = impostor_of(payload);
    uint texel = impostor_texel(impostor, pixel - first_pixel(impostor));
    vec3 normal = from_octahedron(unpackSnorm4x8(texel).zw) / pass.scene.scales.at[impostor.slot];
    normal = normalize(view_rotation() * (instance_rotation(impostor.slot) * normal));
    Surface surface = In_Surface(geometry_at(impostor.palette)).at[texel >> 8 & 255];
    return SurfacePoint(surface, normal, impostor.slot, vec3(0.0));
}

vec3 sky_radiance(vec3 direction) {
    vec3 radiance = clear_sky(direction);
    if (HAS_EFFECTS && pass.daylight.atmosphere) radiance = clouded(radiance, direction);
    // The sky is fogged too, so that what fades into the fog leaves no outline.
    return has_fog() ? pass.daylight.fog.color : radiance;
}

// The mean of the four nearest texels of ambient occlusion, of those that lie at about this z.
float openness(ivec2 at, float z) {
    ivec2 size = (ivec2(pass.view.size) + 1) / 2;
    float sum = 1e-3;
    float total_weight = 1e-3;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 from = clamp(((at - 1) >> 1) + ivec2(i & 1, i >> 1), ivec2(0), size - 1);
        uint word = pass.ambient_occlusion.at[from.y * size.x + from.x];
        float weight = max(1.0 - abs(uintBitsToFloat(word) - z) / (0.06 * z), 0.0);
        sum += float(word & 255) / 255.0 * weight;
        total_weight += weight;
    }
    return sum / total_weight;
}

// Where a point of an instance was before the instance was last moved.
vec3 before_moving(vec3 position, uint slot) {
    if ((pass.reprojection.moved_bits >> (slot & 63) & 1) == 0) return position;
    In_Moved moved = pass.reprojection.moved;
    uint low = 0;
    uint high = pass.reprojection.moved_count - 1;
    while (low < high) {
        uint middle = (low + high) / 2;
        bool is_after = moved.at[middle].slot < slot;
        low = is_after ? middle + 1 : low;
        high = is_after ? high : middle;
    }
    if (moved.at[low].slot != slot) return position;
    mat3 turn = view_rotation();
    vec3 origin = instance_origin(slot);
    return turn * (origin + apply(moved.at[low].before, position * turn - origin));
}

// `last` is where the pixel's point was, in the last frame's view space.
void write_velocity(uint pixel, vec3 ray, vec3 last) {
    const float FAR_OUTSIDE = 3e4;
    vec2 velocity = vec2(FAR_OUTSIDE);
    if (last.z > 0.0) velocity = last.xy / last.z * pass.reprojection.last_focal - ray.xy * pass.view.focal;
    pass.reprojection.velocities.at[pixel] = packHalf2x16(clamp(velocity, -FAR_OUTSIDE, FAR_OUTSIDE));
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (!is_in_picture(at)) return;
    uint pixel = at.y * pass.view.size.x + at.x;
    Seen seen = seen_at(pixel);
    bool reprojects = HAS_EFFECTS && pass.reprojection.enabled;
    vec3 ray = pixel_ray(vec2(at));
    vec3 last = linear_part(pass.reprojection.last_from_view) * ray;
    vec3 radiance;
    if (seen.depth_bits == 0) {
        radiance = sky_radiance(normalize(ray));
    } else {
        vec3 position = ray * (pass.view.near / uintBitsToFloat(seen.depth_bits));
        SurfacePoint point;
        if (is_impostor(seen.payload)) {
            point = impostor_point(seen.payload, at);
        } else {
            point = triangle_point(seen.payload, ray, reprojects);
        }
        if (HAS_EFFECTS && pass.has_ambient_occlusion) point.surface.occlusion *= openness(at, position.z);
        radiance = light_at(point.surface, position, point.normal, at);
        if (reprojects)
            last = apply(pass.reprojection.last_from_view, before_moving(position + point.swing, point.slot));
    }
    if (reprojects) write_velocity(pixel, ray, last);
    if (pass.keeps_radiance) {
        pass.radiance.at[pixel] = pack_radiance(radiance, 0);
    } else {
        pass.picture.pixels.at[pixel] = pack_color(tone_map(radiance, pass.daylight.sky.exposure), pass.picture.bgra);
    }
}
