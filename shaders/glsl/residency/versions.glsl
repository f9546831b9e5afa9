// Chooses between a model's regular and low-detail versions. Needs `pass.low_detail` and `pass.near_squares`.
#include "residency/instance.glsl"
#include "residency/low_detail.glsl"

// LOW_DETAIL_PIECE or 0. `word` is the slot's, and `origin` is relative to the eye.
uint version_bit(ModelRecord record, uint word, vec3 origin) {
    if (record.low_detail.offset == NOT_DRAWN) return 0;
    bool is_near = length(origin.xz) <= pass.low_detail.distance;
    if (pass.low_detail.by_square) is_near = (pass.near_squares.at[model_index(word)] & square_bit(origin)) != 0;
    return is_near ? 0 : LOW_DETAIL_PIECE;
}
