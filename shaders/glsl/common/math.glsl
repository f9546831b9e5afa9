// Geometry that needs no parameters.

// Precise, so that every shader gets the same bits from the same point.
vec3 apply(Affine map, vec3 point) {
    precise vec3 result = vec3(
        map.x.x * point.x + map.x.y * point.y + map.x.z * point.z + map.x.w,
        map.y.x * point.x + map.y.y * point.y + map.y.z * point.z + map.y.w,
        map.z.x * point.x + map.z.y * point.y + map.z.z * point.z + map.z.w);
    return result;
}

mat3 linear_part(Affine map) {
    return transpose(mat3(map.x.xyz, map.y.xyz, map.z.xyz));
}

mat3 scale_columns(mat3 matrix, vec3 scale) {
    return mat3(matrix[0] * scale.x, matrix[1] * scale.y, matrix[2] * scale.z);
}

// Of a unit quaternion.
mat3 rotation_matrix(vec4 q) {
    vec3 twice = 2.0 * q.xyz;
    vec3 square = twice * q.xyz;
    vec3 mixed = twice * q.yzx;
    vec3 turned = twice * q.w;
    return mat3(
        vec3(1.0 - square.y - square.z, mixed.x + turned.z, mixed.z - turned.y),
        vec3(mixed.x - turned.z, 1.0 - square.x - square.z, mixed.y + turned.x),
        vec3(mixed.z + turned.y, mixed.y - turned.x, 1.0 - square.x - square.y));
}

// A unit quaternion as the world stores it: the three smallest components in 20 bits each, then the index of the
// largest.
mat3 decode_rotation(uvec2 bits) {
    const float ZERO = 524287.0;
    uvec3 steps = uvec3(bits.x, bits.x >> 20 | bits.y << 12, bits.y >> 8) & 0xfffffu;
    vec3 small = (vec3(steps) - ZERO) * (sqrt(0.5) / ZERO);
    vec4 q = vec4(sqrt(1.0 - dot(small, small)), small);
    q = (bits.y >> 28 & 1) != 0 ? q.wxyz : q;
    q = (bits.y >> 28 & 2) != 0 ? q.zwxy : q;
    return rotation_matrix(q);
}

vec2 copy_sign(vec2 magnitude, vec2 from) {
    return mix(magnitude, -magnitude, lessThan(from, vec2(0.0)));
}

// Folds a direction onto the square from -1 to 1, with +Y at the centre (Cigolle et al. 2014).
vec2 to_octahedron(vec3 direction) {
    vec2 level = direction.xz / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    return direction.y >= 0.0 ? level : copy_sign(1.0 - abs(level.yx), level);
}

vec3 from_octahedron(vec2 point) {
    float y = 1.0 - abs(point.x) - abs(point.y);
    vec2 level = point - copy_sign(vec2(max(-y, 0.0)), point);
    return normalize(vec3(level.x, y, level.y));
}

// Vulkan promises a sine's and a cosine's accuracy only from -pi to pi, so an angle that grows goes through this first.
vec2 within_half_turn(vec2 angles) {
    const float TURN = 6.2831853;
    return angles - TURN * roundEven(angles / TURN);
}

vec2 sines(vec2 angles) {
    return sin(within_half_turn(angles));
}

// The nearest integer to a number from -2 to 6 million, as the low bits of a sum. A conversion is no faster on any
// device: a GPU has few units for it, and lavapipe converts lane by lane.
#define NEAREST_INT(value) (floatBitsToInt((value) + 10485760.0) - 0x4b200000)

float cross2(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

vec3 normalize_or(vec3 vector, vec3 fallback) {
    float squared = dot(vector, vector);
    return squared > 1e-36 ? vector * inversesqrt(squared) : fallback;
}

// A loop's `index`, for a read that is the same in all lanes. Lavapipe 26 goes through a loop's body once more after
// the last lane has left, and still makes such reads. `count` must be above 0.
uint held_below(uint index, uint count) {
    return min(index, count - 1);
}
