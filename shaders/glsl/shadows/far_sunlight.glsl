// The sunlight beyond the shadow maps, where only a terrain and a far field cast shadows. Needs `pass.view`,
// `pass.scene`, `pass.daylight` and `pass.shadows`.
#include "far_field/canopy.glsl"
#include "lighting/material.glsl"
#include "terrain/grid.glsl"

// `way` leads from the eye to the point, along the world's axes.
float light_among_mountains(vec3 way) {
    MountainShadows mountains = pass.shadows.mountains;
    vec2 place = mountains.eye + way.xz * mountains.cells_per_metre;
    if (!is_on_grid(mountains.size, place)) return 1.0;
    float height = float(pass.view.cell.y) * CELL_SIZE + pass.view.eye.y + way.y;
    float softness = mountains.softness + length(way) * pass.shadows.surface_error;
    return smoothstep(-softness, 0.0, height - height_on_grid(mountains.heights, mountains.size, place));
}

// `position` is in view space, and `random` from 0 to 1.
float far_sunlight(SurfacePoint point, vec3 position, float random) {
    vec3 way = position * view_rotation();
    float sunlit = pass.shadows.mountains.enabled ? light_among_mountains(way) : 1.0;
    if (pass.shadows.canopy.enabled) {
        float height = point.height;
        if (point.slot != NOT_DRAWN && (point.flags & GROUND) == 0) {
            bool has_proxy = (pass.scene.cell_steps.at[point.slot] & HAS_PROXY) != 0;
            height = has_proxy ? way.y - instance_origin(point.slot).y : 0.0;
        }
        sunlit *= light_under_canopy(way.xz, height, random);
        float in_crown = light_within_crown(-normalize(position), pass.daylight.sky.sun_direction);
        sunlit *= point.surface.translucency > 0.0 ? in_crown : 1.0;
    }
    return sunlit;
}
