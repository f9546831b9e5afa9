// Makes a draw of a piece. Needs `pass.pieces`, `pass.are_part_runs` and `pass.lists`.
#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "visibility/placed_instance.glsl"

// A model or one of its parts, in view space.
struct PlacedMesh {
    uint model;
    mat3 axes;
    vec3 origin;
    // The most that `axes` stretch anything; negative if they mirror.
    float scale;
};

// False if this invocation has none. The last run of an assembly may name parts that it does not have.
bool find_piece(out Piece piece) {
    uint each = pass.are_part_runs ? RUN_PARTS : 1;
    uint entry = entry_at(pass.pieces.head, item_index() / each);
    if (entry == NO_ENTRY) return false;
    piece = pass.pieces.entries.at[entry];
    piece.word += item_index() % each;
    return true;
}

bool has_mesh(PlacedInstance instance, Piece piece) {
    return (piece.word & NO_PART) == NO_PART || (piece.word & NO_PART) < instance.header.part_count;
}

Part part_of(PlacedInstance instance, Piece piece) {
    return In_Part(geometry_at(instance.model + instance.header.parts)).at[piece.word & NO_PART];
}

PlacedMesh place_mesh(PlacedInstance instance, Piece piece) {
    float scale = instance.handedness < 0.0 ? -instance.largest_scale : instance.largest_scale;
    PlacedMesh whole = PlacedMesh(instance.model, view_axes(instance), view_rotation() * instance.origin, scale);
    if ((piece.word & NO_PART) == NO_PART) return whole;
    Part part = part_of(instance, piece);
    vec3 origin = whole.origin + whole.axes * apply(part.model_from_part, vec3(0.0));
    return PlacedMesh(part.model, whole.axes * linear_part(part.model_from_part), origin, scale * part.scale);
}

Motion mesh_motion(PlacedInstance instance, Piece piece) {
    Motion motion = find_motion(instance);
    if ((piece.word & NO_PART) == NO_PART) return motion;
    Affine model_from_part = part_of(instance, piece).model_from_part;
    mat3 axes = linear_part(model_from_part);
    vec3 origin = apply(model_from_part, vec3(0.0));
    motion.phase = along(motion.phase, motion.phase_slope, origin);
    motion.height = along(motion.height, motion.height_slope, origin);
    motion.reach = inverse(axes) * motion.reach;
    motion.phase_slope = motion.phase_slope * axes;
    motion.height_slope = motion.height_slope * axes;
    return motion;
}

// A draw that has no place in the list yet.
struct NewDraw {
    Draw draw;
    // It reaches nowhere if the draw is at rest.
    Motion motion;
    // One more than the index of its branch of pages, or 0 for every branch.
    uint branch;
};

// `eye` is in view space.
NewDraw make_draw(PlacedInstance instance, Piece piece, vec3 eye) {
    bool sways = instance.sway > 0.0;
    bool is_posed = has_stance(instance);
    PlacedMesh mesh = place_mesh(instance, piece);
    mat3 unit_axes = mesh.axes / mesh.scale;
    // The eye cannot be found exactly enough in the space of a model that is nearly flat.
    bool has_cones = !sways && !is_posed && abs(determinant(unit_axes)) > 1e-3;
    mat3 rows = transpose(mesh.axes);
    Draw draw;
    draw.view_from_model =
        Affine(vec4(rows[0], mesh.origin.x), vec4(rows[1], mesh.origin.y), vec4(rows[2], mesh.origin.z));
    draw.model = mesh.model;
    draw.slot = piece.slot;
    draw.scale = mesh.scale;
    draw.eye = inverse(unit_axes) * (eye - mesh.origin) / mesh.scale;
    draw.word = piece.word & ~(MOST_BRANCHES << BRANCH_SHIFT);
    draw.word |= (sways ? 0 : AT_REST) | (has_cones ? HAS_CONES : 0) | (is_posed ? POSED : 0);
    draw.first_page = model_header(mesh.model).first_page;
    Motion motion = Motion(vec3(0.0), 0.0, vec3(0.0), 0.0, vec3(0.0), 0.0);
    if (sways) motion = mesh_motion(instance, piece);
    return NewDraw(draw, motion, piece.word >> BRANCH_SHIFT & MOST_BRANCHES);
}

void store_draw(uint index, NewDraw made) {
    pass.lists.draws.entries.at[index] = made.draw;
    if ((made.draw.word & AT_REST) == 0) pass.lists.motions.at[index] = made.motion;
}
