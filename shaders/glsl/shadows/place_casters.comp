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
#include "visibility/place_mesh.glsl"

layout(local_size_x = GROUP_SIZE) in;

// The sun stands this many depth ranges away, which is as good as infinitely far for telling front from back.
const float SUN_DISTANCE = 1e4;

void main() {
    Piece piece;
    if (!find_piece(piece) || !has_any(pass.dirty_rows, cascade_of(piece.word), unpack_pages(piece.pages))) return;
    PlacedInstance instance = place_piece(piece.slot, piece.word);
    if (!has_mesh(instance, piece)) return;
    uint index = reserve(pass.lists.draws.head);
    if (index == NO_ENTRY) return;
    vec3 sun = vec3(0.0, 0.0, -SUN_DISTANCE * pass.grid.depth_range);
    list_runs(index, write_draw(index, instance, piece, sun));
}
