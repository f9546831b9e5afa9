// From the world to pixels and back. Needs `pass.view`.
#include "common/pass.glsl"

mat3 view_rotation() {
    return linear_part(pass.view.view_from_world);
}

// 1 at the near plane. It changes linearly across a triangle's pixels.
float depth_of(float z) {
    return pass.view.near / z;
}

// From the eye to the centre of `cell`, along the world's axes.
vec3 cell_offset(ivec3 cell) {
    return vec3(cell - pass.view.cell) * CELL_SIZE - pass.view.eye;
}

// Through a pixel's centre, in view space, with a z of 1.
vec3 pixel_ray(vec2 pixel) {
    return vec3((pixel + 0.5 - pass.view.principal) / pass.view.focal, 1.0);
}

bool is_in_picture(ivec2 pixel) {
    return all(lessThan(pixel, pass.view.size));
}

// Into a buffer of the picture's size, of the nearest pixel that there is.
uint pixel_index(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(pass.view.size) - 1);
    return uint(pixel.y) * pass.view.size.x + uint(pixel.x);
}

// From 0 to 1, and unlike that of the pixels around it (Jimenez 2014).
float dither(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))) + pass.view.dither_phase);
}
