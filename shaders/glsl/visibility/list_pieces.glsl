// Lists an instance that has passed culling, as an impostor or as meshes. Needs `pass.pieces`.
#include "common/append.glsl"
#include "visibility/placed_instance.glsl"

// An impostor's sides are stored in bytes.
const int MAX_IMPOSTOR_SIDE = 255;

// Infinite if it cannot be one.
float error_as_impostor(PlacedInstance instance) {
    // Instances change at distances up to a fifth apart, so that no line sweeps over a field.
    float spread = 1.0 + 0.2 * instance_random(instance.word, 1).x;
    float error = instance.header.impostor_error * instance.largest_scale * spread;
    return error > 0.0 && instance.handedness != 0.0 ? error : uintBitsToFloat(0x7f800000);
}

bool fits_impostor(Footprint area) {
    return all(lessThan(area.last - area.first, ivec2(MAX_IMPOSTOR_SIDE)));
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

// The model's own clusters and all its parts. `whole` names no mesh yet.
void list_meshes(Piece whole, ModelHeader header) {
    if (header.part_count == 0 || header.cluster_count > 0) {
        APPEND(pass.pieces.meshes, Piece(whole.slot, whole.word | NO_PART, whole.pages));
    }
    if (header.part_count == 0) return;
    uint runs = (header.part_count + RUN_PARTS - 1) / RUN_PARTS;
    uint first = reserve_many(pass.pieces.part_runs.head, runs);
    for (uint run = 0; run < runs && has_room_at(pass.pieces.part_runs.head, first + run); run++) {
        pass.pieces.part_runs.entries.at[first + run] = Piece(whole.slot, whole.word | run * RUN_PARTS, whole.pages);
    }
}
