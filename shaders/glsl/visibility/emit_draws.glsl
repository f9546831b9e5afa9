// Lists an instance's meshes as draws, and each draw's clusters in runs. It is a part of cull_instances.comp.

// A model or one of its parts, in view space.
struct PlacedMesh {
    uint model;
    mat3 axes;
    vec3 origin;
    // The most that `axes` stretch anything; negative if they mirror.
    float scale;
    Motion motion;
};

// Clusters are sorted by falling parent error, and one whose parent is good enough everywhere is never drawn.
uint clusters_needed(uint model, ModelHeader header, float error) {
    In_Cluster clusters = In_Cluster(geometry_at(model + header.clusters));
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

void emit_runs(uint draw_index, uint cluster_count) {
    uint runs = (cluster_count + RUN_CLUSTERS - 1) / RUN_CLUSTERS;
    uint first = reserve_many(pass.runs.head, runs);
    for (uint run = 0; run < runs && has_room_at(pass.runs.head, first + run); run++) {
        pass.runs.entries.at[first + run] = DrawCluster(draw_index, run * RUN_CLUSTERS);
    }
}

void emit_draw(PlacedMesh mesh, ModelHeader header, uint slot) {
    vec3 center = mesh.origin + mesh.axes * header.center;
    float error = 0.99 * allowed_error(center, header.lod_radius * abs(mesh.scale)) / abs(mesh.scale);
    uint cluster_count = clusters_needed(mesh.model, header, error);
    mat3 rows = transpose(mesh.axes);
    Affine view_from_model =
        Affine(vec4(rows[0], mesh.origin.x), vec4(rows[1], mesh.origin.y), vec4(rows[2], mesh.origin.z));

    uint index = pass.are_pieces ? item_index() : reserve(pass.draws.head);
    if (index == NO_ENTRY) return;
    pass.draws.entries.at[index] = Draw(view_from_model, mesh.model, slot, mesh.scale, cluster_count);
    if (pass.scene.gusts.blow) pass.motions.at[index] = mesh.motion;
    if (!pass.are_pieces) emit_runs(index, cluster_count);
}

// What a piece's draw stays if the piece is left out.
void emit_empty_piece(uint slot) {
    pass.draws.entries.at[item_index()] = Draw(Affine(vec4(0.0), vec4(0.0), vec4(0.0)), 0, slot, 1.0, 0);
}

PlacedMesh place_part(PlacedMesh whole, Part part) {
    mat3 axes = linear_part(part.model_from_part);
    vec3 origin = apply(part.model_from_part, vec3(0.0));
    Motion motion = whole.motion;
    if (pass.scene.gusts.blow) {
        motion.phase = along(motion.phase, motion.phase_slope, origin);
        motion.height = along(motion.height, motion.height_slope, origin);
        motion.reach = inverse(axes) * motion.reach;
        motion.phase_slope = motion.phase_slope * axes;
        motion.height_slope = motion.height_slope * axes;
    }
    vec3 view_origin = whole.origin + whole.axes * origin;
    return PlacedMesh(part.model, whole.axes * axes, view_origin, whole.scale * part.scale, motion);
}

// The model's own clusters and all its parts. For a piece, only the one that `piece_part` names.
void emit_meshes(PlacedInstance instance, uint piece_part) {
    ModelHeader header = instance.header;
    PlacedMesh whole;
    whole.model = instance.model;
    whole.axes = scale_columns(instance.turn, instance.scale);
    whole.origin = view_rotation() * instance.origin;
    whole.scale = instance.handedness < 0.0 ? -instance.largest_scale : instance.largest_scale;
    whole.motion = instance.motion;

    bool has_own_clusters = header.part_count == 0 || header.cluster_count > 0;
    if (pass.are_pieces ? piece_part == NO_PART : has_own_clusters) emit_draw(whole, header, instance.slot);
    uint end = pass.are_pieces ? min(piece_part + 1, header.part_count) : header.part_count;
    for (uint index = piece_part; index < end; index++) {
        Part part = In_Part(geometry_at(instance.model + header.parts)).at[index];
        emit_draw(place_part(whole, part), model_header(part.model), instance.slot);
    }
}
