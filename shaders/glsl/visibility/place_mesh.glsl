// Makes a draw of a piece, and lists its clusters in runs. Needs `pass.pieces`, `pass.are_part_runs`, `pass.lists`, and
// a function `allowed_error`.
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

// Clusters are sorted by falling parent error, and one whose parent is good enough everywhere is never drawn.
uint clusters_needed(PlacedMesh mesh, uint piece_word) {
    ModelHeader header = model_header(mesh.model);
    vec3 center = mesh.origin + mesh.axes * header.center;
    float error = 0.99 * allowed_error(piece_word, center, header.lod_radius * abs(mesh.scale)) / abs(mesh.scale);
    In_Cluster clusters = In_Cluster(geometry_at(mesh.model + header.clusters));
    uint low = 0;
    uint high = header.cluster_count;
    while (low < high) {
        uint middle = (low + high) / 2;
        bool needed = clusters.at[middle].parent_error >= error;
        low = needed ? middle + 1 : low;
        high = needed ? high : middle;
    }
    return low;
}

// Writes the draw at `index`, and returns how many clusters it needs. `eye` is in view space.
uint write_draw(uint index, PlacedInstance instance, Piece piece, vec3 eye) {
    bool sways = instance.sway > 0.0;
    if (sways) pass.lists.motions.at[index] = mesh_motion(instance, piece);
    PlacedMesh mesh = place_mesh(instance, piece);
    mat3 unit_axes = mesh.axes / mesh.scale;
    // The eye cannot be found exactly enough in the space of a model that is nearly flat.
    bool has_cones = !sways && abs(determinant(unit_axes)) > 1e-3;
    mat3 rows = transpose(mesh.axes);
    Draw draw;
    draw.view_from_model =
        Affine(vec4(rows[0], mesh.origin.x), vec4(rows[1], mesh.origin.y), vec4(rows[2], mesh.origin.z));
    draw.model = mesh.model;
    draw.slot = piece.slot;
    draw.scale = mesh.scale;
    draw.eye = inverse(unit_axes) * (eye - mesh.origin) / mesh.scale;
    draw.word = piece.word | (sways ? 0 : AT_REST) | (has_cones ? HAS_CONES : 0);
    draw.cluster_count = clusters_needed(mesh, piece.word);
    pass.lists.draws.entries.at[index] = draw;
    return draw.cluster_count;
}

void list_runs(uint draw_index, uint cluster_count) {
    uint runs = (cluster_count + RUN_CLUSTERS - 1) / RUN_CLUSTERS;
    uint first = reserve_many(pass.lists.runs.head, runs);
    for (uint run = 0; run < runs && has_room_at(pass.lists.runs.head, first + run); run++) {
        pass.lists.runs.entries.at[first + run] = DrawCluster(draw_index, run * RUN_CLUSTERS);
    }
}
