#version 460
// Puts the meshes that touch a dirty page into the sun's view, and lists their clusters. One invocation a mesh.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    ShadowGrid grid;
    In_uint dirty_rows;
    Entries_Piece pieces;
    bool are_part_runs;
    DrawLists lists;
};

#include "shadows/pages.glsl"

bool may_show(uint piece_word, Box box) {
    Footprint area = texels_under(cascade_of(piece_word), box.center, sun_extent(box));
    return !is_empty(area) && !has_no_pages(pages_under(cascade_of(piece_word), area.first, area.last));
}

// A shadow's texel counts as a pixel.
float pixels_per_metre(uint piece_word, vec3 center, float radius) {
    return pass.grid.cascades[cascade_of(piece_word)].focal;
}

#include "visibility/walk_pages.glsl"

layout(local_size_x = GROUP_SIZE) in;

// The sun stands this many depth ranges away, which is as good as infinitely far for telling front from back.
const float SUN_DISTANCE = 1e4;

void main() {
    Piece piece;
    if (!find_piece(piece)) return;
    bool is_drawn = has_any(pass.dirty_rows, cascade_of(piece.word), unpack_pages(piece.pages));
    // A caster whose shadow is kept still asks for its geometry, so that what the frames want is steady.
    if (!is_drawn && !pass.scene.wants.enabled) return;
    PlacedInstance instance = place_piece(piece.slot, piece.word);
    if (!has_mesh(instance, piece)) return;
    vec3 sun = vec3(0.0, 0.0, -SUN_DISTANCE * pass.grid.depth_range);
    walk_pages(make_draw(instance, piece, sun), is_drawn, false);
}
