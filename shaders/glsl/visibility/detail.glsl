// The camera's level of detail. Needs `pass.detail`.
#include "common/pass.glsl"

// The error that is too small to see anywhere in a sphere. It depends on the distance alone, and not on where the
// camera points. The sun's function of this name is the one that needs the piece's `word`.
float allowed_error(uint word, vec3 center, float radius) {
    center -= pass.detail.eye;
    precise float squared = center.x * center.x + center.y * center.y + center.z * center.z;
    precise float error = max(sqrt(squared) - radius, 0.0) * pass.detail.error_per_metre;
    return error;
}
