// The camera's level of detail. Needs `pass.detail`.
#include "common/pass.glsl"

// What a strategy has multiplied a piece's error by. It is 1 unless that chooses detail.
float error_factor(uint piece_word) {
    const int FULL_DETAIL = -8;
    int stops = bitfieldExtract(int(piece_word), int(LOD_STOPS_SHIFT), 4);
    return stops == FULL_DETAIL ? 0.0 : intBitsToFloat(127 + stops << 23);
}

// From the eye that distances are measured from, to a point in view space.
float detail_distance(vec3 point) {
    point -= pass.detail.eye;
    precise float squared = point.x * point.x + point.y * point.y + point.z * point.z;
    return sqrt(squared);
}

// The error that is too small to see anywhere in a sphere. It depends on the distance alone, and not on where the
// camera points.
float allowed_error(uint piece_word, vec3 center, float radius) {
    precise float error = max(detail_distance(center) - radius, 0.0) * pass.detail.error_per_metre;
    return error * error_factor(piece_word);
}
