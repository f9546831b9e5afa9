// How light and colour are stored.

// An image of radiance has linear light, and in its alpha one of these marks for anti-aliasing. Up to LOOSEST, it says
// how much of the light does not move with the surface at its pixel, as that of fire, plumes and glass does not.
const float LOOSEST = 2.0;
// The pixel shows an instance that has been moved since the last frame.
const float MOVED = 3.0;

// Within what a half float holds, and never NaN: no comparison with one is true.
vec3 tamed(vec3 radiance) {
    return mix(vec3(0.0), min(radiance, 30000.0), greaterThan(radiance, vec3(0.0)));
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// A pixel of a `ColorTarget`.
uint pack_color(vec3 color, bool bgra) {
    uvec3 bytes = NEAREST_INT(clamp(bgra ? color.bgr : color, 0.0, 1.0) * 255.0);
    return bytes.x | bytes.y << 8 | bytes.z << 16 | 0xff000000u;
}
