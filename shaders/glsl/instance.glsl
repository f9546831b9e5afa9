// Reads the instance arrays.

mat3 decode_rotation(uvec2 bits) {
    const float ZERO = 524287.0;
    vec3 small = (vec3(uvec3(bits.x, bits.x >> 20 | bits.y << 12, bits.y >> 8) & 0xfffffu) - ZERO) * (sqrt(0.5) / ZERO);
    vec4 q = vec4(sqrt(1.0 - dot(small, small)), small);
    q = (bits.y >> 28 & 1) != 0 ? q.wxyz : q;
    q = (bits.y >> 28 & 2) != 0 ? q.zwxy : q;
    vec3 twice = 2.0 * q.xyz, square = twice * q.xyz, mixed = twice * q.yzx, turned = twice * q.w;
    return mat3(
        1.0 - square.y - square.z, mixed.x + turned.z, mixed.z - turned.y,
        mixed.x - turned.z, 1.0 - square.x - square.z, mixed.y + turned.x,
        mixed.z + turned.y, mixed.y - turned.x, 1.0 - square.x - square.y);
}

mat3 instance_rotation(uint slot) {
    return decode_rotation(frame.scene.rotations.at[slot]);
}

// From the eye to an instance's origin, along the world's axes.
vec3 instance_origin(uint slot) {
    return cell_offset(frame.scene.tree[0].nodes.at[slot / CHUNK_SLOTS].cell) + frame.scene.positions.at[slot];
}

mat3 scale_columns(mat3 matrix, vec3 scale) {
    return mat3(matrix[0] * scale.x, matrix[1] * scale.y, matrix[2] * scale.z);
}

uint model_index(uint word) {
    return word & ((1u << MODEL_BITS) - 1);
}

// Two numbers from 0 to 1 that stay with the instance whose word in `models` this is. `salt` gives another two.
vec2 instance_random(uint word, uint salt) {
    uint bits = ((word >> MODEL_BITS) + (salt << 12) + 1) * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return unpackUnorm2x16(bits ^ bits >> 13);
}

// The bit of the light rule's square that `origin`, relative to the eye, lies in; 0 beyond the 5 × 5.
uint square_bit(vec3 origin) {
    vec2 square = floor((origin.xz + frame.light.eye) / frame.light.square_size) + 2.0;
    return square == clamp(square, 0.0, 4.0) ? 1u << uint(square.y * 5.0 + square.x) : 0;
}
