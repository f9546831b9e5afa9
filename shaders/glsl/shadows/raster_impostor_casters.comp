#version 460
// Draws the impostors that touch a dirty page: a small one by one invocation, a large by a workgroup.
#include "common/prelude.glsl"

#pragma variant LARGE

struct Parameters {
    View view;
    Scene scene;
    ShadowGrid grid;
    In_uint dirty_rows;
    Atomic_uint texels;
    Entries_ImpostorPiece pieces;
};

#include "shadows/write_texel.glsl"
#include "visibility/impostor.glsl"
#include "visibility/impostor_team.glsl"
#include "visibility/place_impostor.glsl"

void main() {
    ImpostorPiece piece;
    if (!find_impostor(piece)) return;
    uint cascade = cascade_of(piece.word);
    ivec2 last = piece.first + ivec2(piece.size & 255, piece.size >> 8) - 1;
    if (!has_any(pass.dirty_rows, cascade, pages_under(cascade, piece.first, last))) return;
    Impostor impostor = place_impostor(piece, Lens(true, pass.grid.cascades[cascade].focal, vec2(0.0)));
    Footprint area = within_cascade(cascade, Footprint(piece.first, last, 0.0));
    for (uint index = first_of_share(); index < pixel_count(impostor); index += share_step()) {
        ivec2 offset = pixel_offset(impostor, index);
        ivec2 at = piece.first + offset;
        uint baked = impostor_texel(impostor, offset);
        if (baked == 0 || at != clamp(at, area.first, area.last)) continue;
        uint texel = texel_index(pass.grid.page_shift, cascade, at);
        float depth = sun_depth(pass.grid.depth_range, impostor_z(impostor, offset, baked));
        if (may_shade(texel, depth)) write_texel(texel, depth);
    }
}
