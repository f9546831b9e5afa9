// The squares in which models turn to low detail together. Needs `pass.low_detail`.

// Of the 5 × 5 squares around the eye, the bit of the one that `origin` lies in; 0 beyond them. `origin` is relative
// to the eye.
uint square_bit(vec3 origin) {
    vec2 square = floor((origin.xz + pass.low_detail.eye) / pass.low_detail.square_size) + 2.0;
    return square == clamp(square, 0.0, 4.0) ? 1u << uint(square.y * 5.0 + square.x) : 0;
}
