#version 460
// Shades each pixel of the visibility buffer once, and finds where it was in the last frame.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    In_uint64_t visibility;
    Looks looks;
    GroundLook ground;
    Daylight daylight;
    EnvironmentImage environment;
    LocalLights lights;
    ShadowMaps shadows;
    bool has_ambient_occlusion;
    // What ambient_occlusion.comp wrote.
    In_uint ambient_occlusion;
    Reprojection reprojection;
    // Whether the pass shades `tiles`, and not the whole picture.
    bool is_sorted;
    Entries_uint tiles;
    // The `ColorTarget` of the picture. The passes of several classes may write it at once.
    Atomic_uint picture;
    bool bgra;
};

#include "common/dispatch.glsl"
#include "common/grid.glsl"
#include "common/lists.glsl"
#include "visibility/depth.glsl"
#include "lighting/impostor_point.glsl"
#include "lighting/surface_light.glsl"
#include "lighting/night_sky.glsl"
#include "far_field/dart_point.glsl"
#include "terrain/ground.glsl"
#include "post/tone.glsl"

// More passes will work on the light, so it goes to `light`. Otherwise it is tone-mapped into `picture`.
layout(constant_id = 3) const bool KEEPS_LIGHT = true;
layout(set = 3, binding = 0, rgba16f) writeonly uniform image2D light;
// The pixels to where each pixel's point was.
layout(set = 3, binding = 1, rg16f) writeonly uniform image2D velocities;

vec3 sky_radiance(vec3 direction) {
    vec3 radiance = clear_sky(direction);
    if (HAS_LIGHTS && pass.daylight.sky.night > 0.0) radiance += night_sky(direction);
    if (has_environment()) {
        radiance = environment_at(0, environment_place(direction));
    } else if (HAS_EFFECTS && pass.daylight.atmosphere) {
        radiance = clouded(radiance, direction);
    }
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

// Its index among the instances that have been moved since the last frame, or NO_ENTRY.
uint find_moved(uint slot) {
    if ((pass.reprojection.moved_bits >> (slot & 63) & 1) == 0) return NO_ENTRY;
    In_Moved moved = pass.reprojection.moved;
    uint low = 0;
    uint high = pass.reprojection.moved_count - 1;
    while (low < high) {
        uint middle = (low + high) / 2;
        bool is_after = moved.at[middle].slot < slot;
        low = is_after ? middle + 1 : low;
        high = is_after ? high : middle;
    }
    return moved.at[low].slot == slot ? low : NO_ENTRY;
}

// Where a point of an instance was before that.
vec3 before_moving(vec3 position, Moved moved) {
    mat3 turn = view_rotation();
    vec3 origin = instance_origin(moved.slot);
    return turn * (origin + apply(moved.before, position * turn - origin));
}

// `last` is where the pixel's point was, in the last frame's view space.
void write_velocity(ivec2 at, vec3 ray, vec3 last) {
    const float FAR_OUTSIDE = 3e4;
    vec2 velocity = vec2(FAR_OUTSIDE);
    if (last.z > 0.0) velocity = last.xy / last.z * pass.reprojection.last_focal - ray.xy * pass.view.focal;
    imageStore(velocities, at, vec4(clamp(velocity, -FAR_OUTSIDE, FAR_OUTSIDE), 0.0, 0.0));
}

// It may lie outside the picture.
ivec2 find_pixel() {
    if (!pass.is_sorted) return grid_place();
    uint entry = entry_at(pass.tiles.head, group_index());
    if (entry == NO_ENTRY) return ivec2(pass.view.size);
    uint tile = pass.tiles.entries.at[entry];
    return place_in_tile(uvec2(tile & 0xffff, tile >> 16));
}

void main() {
    ivec2 at = find_pixel();
    if (!is_in_picture(at)) return;
    Seen seen = seen_at(seen_index(at));
    bool reprojects = HAS_EFFECTS && KEEPS_LIGHT && pass.reprojection.enabled;
    vec3 ray = pixel_ray(vec2(at));
    vec3 last = linear_part(pass.reprojection.last_from_view) * ray;
    vec3 radiance;
    float mark = 0.0;
    if (seen.depth_bits == 0) {
        radiance = sky_radiance(normalize(ray));
    } else {
        vec3 position = ray * (pass.view.near / uintBitsToFloat(seen.depth_bits));
        SurfacePoint point;
        if (HAS_LAND && is_dart(seen.payload)) {
            point = dart_point(seen.payload, ray);
        } else if (is_impostor(seen.payload)) {
            point = impostor_point(seen.payload, at);
        } else {
            point = triangle_point(seen.payload, ray, reprojects);
            if (HAS_LAND && (point.flags & GROUND) != 0) dress_ground(point, position);
        }
        if (reprojects) {
            last = position + point.swing;
            if (has_stirred(point.slot)) mark = MOVED;
            uint moved = find_moved(point.slot);
            if (moved != NO_ENTRY) {
                last = before_moving(last, pass.reprojection.moved.at[moved]);
                mark = MOVED;
            }
            last = apply(pass.reprojection.last_from_view, last);
        }
        if (HAS_EFFECTS && pass.has_ambient_occlusion) point.surface.occlusion *= openness(at, position.z);
        radiance = light_at(point, finish_of(point, seen.payload), position, at).radiance;
    }
    if (reprojects) write_velocity(at, ray, last);
    if (KEEPS_LIGHT) {
        imageStore(light, at, vec4(tamed(radiance), mark));
    } else {
        vec3 color = tone_map(radiance, pass.daylight.sky.exposure, ACES_CURVE);
        pass.picture.at[pixel_index(at)] = pack_color(color, pass.bgra);
    }
}
