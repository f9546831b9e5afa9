// Lists an instance that has passed culling, as an impostor or as meshes. Needs `pass.pieces`, and a function
// `allowed_error`.
#include "common/append.glsl"
#include "residency/pages.glsl"
#include "visibility/placed_instance.glsl"

// An impostor's sides are stored in bytes.
const int MAX_IMPOSTOR_SIDE = 255;

// Infinite if it cannot be one.
float own_impostor_error(PlacedInstance instance) {
    float error = instance.header.impostor_error * instance.largest_scale;
    return error > 0.0 && instance.handedness != 0.0 ? error : uintBitsToFloat(0x7f800000);
}

// For one that changes at once. Instances change at distances up to a fifth apart, so that no line sweeps over a field.
float error_as_impostor(PlacedInstance instance) {
    return own_impostor_error(instance) * (1.0 + 0.2 * instance_random(instance.word, 1).x);
}

bool fits_impostor(Footprint area) {
    return all(lessThan(area.last - area.first, ivec2(MAX_IMPOSTOR_SIDE)));
}

// It asks for it too. While it is missing, the mesh is drawn.
bool has_impostor_page(PlacedInstance instance, Footprint area) {
    uint page = impostor_page(instance.header);
    bool is_missing = page_place(page) == 0;
    if (pass.scene.wants.enabled) want_page(page, is_missing, float(area.last.x - area.first.x + 1));
    return !is_missing;
}

void list_impostor(uint slot, uint word, Footprint area) {
    uvec2 size = uvec2(area.last - area.first + 1);
    ImpostorPiece piece = ImpostorPiece(area.first, size.x | size.y << 8, area.nearest, slot, word);
    if (size.x * size.y <= SMALL_IMPOSTOR_PIXELS) {
        APPEND(pass.pieces.small_impostors, piece);
    } else {
        APPEND(pass.pieces.large_impostors, piece);
    }
}

// Branches are sorted by falling error, and one whose error is too small to see anywhere is never needed.
uint branches_needed(PlacedInstance instance, uint piece_word, vec3 center) {
    if (instance.header.branch_count <= 1) return instance.header.branch_count;
    float scale = instance.largest_scale;
    float unseen = allowed_error(piece_word, center, instance.header.lod_radius * scale) / scale;
    In_PageNode branches = In_PageNode(geometry_at(instance.model + instance.header.nodes));
    uint low = 1;
    uint high = instance.header.branch_count;
    while (low < high) {
        uint middle = (low + high) / 2;
        bool is_needed = branches.at[middle].error > unseen;
        low = is_needed ? middle + 1 : low;
        high = is_needed ? high : middle;
    }
    return low;
}

// A piece for each branch of the model's own pages, and all its parts. `whole` names no mesh yet, and `center` is the
// model's, in view space.
void list_meshes(Piece whole, PlacedInstance instance, vec3 center) {
    uint branches = branches_needed(instance, whole.word, center);
    uint first_mesh = reserve_many(pass.pieces.meshes.head, branches);
    for (uint branch = 0; branch < branches && has_room_at(pass.pieces.meshes.head, first_mesh + branch); branch++) {
        uint word = whole.word | NO_PART | (branch + 1) << BRANCH_SHIFT;
        pass.pieces.meshes.entries.at[first_mesh + branch] = Piece(whole.slot, word, whole.pages);
    }
    ModelHeader header = instance.header;
    if (header.part_count == 0) return;
    uint runs = (header.part_count + RUN_PARTS - 1) / RUN_PARTS;
    uint first = reserve_many(pass.pieces.part_runs.head, runs);
    for (uint run = 0; run < runs && has_room_at(pass.pieces.part_runs.head, first + run); run++) {
        pass.pieces.part_runs.entries.at[first + run] = Piece(whole.slot, whole.word | run * RUN_PARTS, whole.pages);
    }
}
