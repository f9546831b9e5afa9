#version 460
// Places the meshes that touch a dirty face, and lists their clusters. One invocation a mesh.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    LampCasting casting;
    In_uint dirty;
    Entries_Piece pieces;
    bool are_part_runs;
    DrawLists lists;
};

#include "lights/casting.glsl"

bool may_show(uint piece_word, Box box) {
    return faces_touched(cube_of(piece_word), box) != 0;
}

#include "visibility/walk_pages.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    Piece piece;
    if (!find_piece(piece)) return;
    uint cube = cube_of(piece.word);
    bool is_drawn = (pass.dirty.at[cube] & piece.pages) != 0;
    // A caster whose shadow is kept still asks for its geometry, so that what the frames want is steady.
    if (!is_drawn && !pass.scene.wants.enabled) return;
    PlacedInstance instance = place_piece(piece.slot, piece.word);
    if (!has_mesh(instance, piece)) return;
    walk_pages(make_draw(instance, piece, pass.casting.cubes.at[cube].position), is_drawn, false);
}
