#version 460
// Culls the instances of the chunks that passed, and sends each on as an impostor or as runs of clusters.
// One invocation a slot. The CPU's own choices come through here too, so that every strategy gets the same matrices.
#define COMPUTE
#define PLACES_IMPOSTORS
#include "common.glsl"
#include "lists.glsl"
#include "culling.glsl"
#include "instance.glsl"
#include "impostor.glsl"
#include "wind.glsl"
#ifdef CULL_SHADER
#include "cull_shader.glsl"
#endif

layout(local_size_x = GROUP_SIZE) in;

uint invocation() {
    return group_index() * GROUP_SIZE + gl_LocalInvocationIndex;
}

void emit_impostor(Impostor impostor, uint list) {
    uint entry = reserve(list);
    if (entry != NO_ROOM) Out_Impostor(frame.lists[list].address).at[entry] = impostor;
}

// Clusters are sorted by falling parent error, and one whose parent is good enough everywhere is never drawn.
uint clusters_needed(uint model, ModelHeader header, float error) {
    In_Cluster clusters = In_Cluster(geometry_at(model + header.clusters));
    uint low = 0, high = header.cluster_count;
    while (low < high) {
        uint middle = (low + high) / 2;
        bool needed = clusters.at[middle].parent_error >= error;
        low = needed ? middle + 1 : low;
        high = needed ? high : middle;
    }
    return low;
}

void emit_draw(Draw draw, Motion motion) {
    uint entry = push.list == FROM_PIECES ? invocation() : reserve(LIST_DRAWS);
    if (entry == NO_ROOM) return;
    Out_Draw(frame.lists[LIST_DRAWS].address).at[entry] = draw;
    if (frame_has(WINDY)) frame.motions.at[entry] = motion;
    if (push.list == FROM_PIECES) return;
    uint runs = (draw.cluster_count + RUN_CLUSTERS - 1) / RUN_CLUSTERS;
    uint first = reserve_many(LIST_RUNS, runs);
    for (uint run = 0; run < runs && first + run < frame.lists[LIST_RUNS].capacity; run++) {
        Out_uvec2(frame.lists[LIST_RUNS].address).at[first + run] = uvec2(entry, run * RUN_CLUSTERS);
    }
}

bool is_regular(uint word, vec3 origin) {
    if (frame_has(LIGHT_BY_SQUARE)) return (frame.light.near_squares.at[model_index(word)] & square_bit(origin)) != 0;
    return length(origin.xz) <= frame.light.distance;
}

// `metres` is how far the top moves in the world, where every plant bends the same way however it is turned.
Motion find_motion(ModelHeader header, mat3 rotation, vec3 scale, vec3 origin, float metres) {
    vec3 downwind = frame.gusts.direction * rotation;
    float per_y = 0.5 / max(header.half_size.y, 1e-20);
    return Motion(
        metres > 0.0 ? downwind * metres / scale : vec3(0.0),
        dot(origin, frame.gusts.direction) * frame.gusts.turns_per_metre,
        downwind * scale * frame.gusts.turns_per_metre,
        0.5 - header.center.y * per_y,
        vec3(0.0, per_y, 0.0),
        0.0);
}

// `scale` is the most that `axes` stretch anything, and negative if they mirror. `shift` is the origin in view space.
void emit_clusters(uint model, ModelHeader header, uint slot, mat3 axes, vec3 shift, float scale, Motion motion) {
    mat3 rows = transpose(axes);
    float error = 0.99 * allowed_error(shift + axes * header.center, header.lod_radius * abs(scale)) / abs(scale);
    Affine view_from_model = Affine(vec4(rows[0], shift.x), vec4(rows[1], shift.y), vec4(rows[2], shift.z));
    emit_draw(Draw(view_from_model, model, slot, scale, clusters_needed(model, header, error)), motion);
}

void emit_part(Part part, uint slot, mat3 axes, vec3 shift, float scale, Motion motion) {
    mat3 own = linear_part(part.model_from_part);
    vec3 origin = apply(part.model_from_part, vec3(0.0));
    if (frame_has(WINDY)) {
        float phase = along(motion.phase, motion.phase_slope, origin), height = along(motion.height, motion.height_slope, origin);
        motion = Motion(inverse(own) * motion.reach, phase, motion.phase_slope * own, height, motion.height_slope * own, 0.0);
    }
    ModelHeader header = In_ModelHeader(geometry_at(part.model)).at[0];
    emit_clusters(part.model, header, slot, axes * own, shift + axes * origin, scale * part.scale, motion);
}

void main() {
    uint index = invocation(), slot, piece = 0;
    bool is_piece = push.list == FROM_PIECES;
    if (push.list >= FROM_SLOTS) {
        if (index >= push.count) return;
        slot = In_uint(push.source).at[index << uint(is_piece)];
        if (is_piece) {
            piece = In_Piece(push.source).at[index].part;
            // What it stays if it is left out below.
            Out_Draw(frame.lists[LIST_DRAWS].address).at[index] = Draw(Affine(vec4(0.0), vec4(0.0), vec4(0.0)), 0, slot, 1.0, 0);
        }
    } else {
        uint slots = push.list == LIST_RETRY_INSTANCES ? 1 : CHUNK_SLOTS;
        uint entry = input_entry(index / slots);
        if (entry == NO_ROOM) return;
        slot = In_uint(frame.lists[push.list].address).at[entry] * slots + index % slots;
    }
    uint word = frame.scene.models.at[slot];
    if ((word & NOT_DRAWN) != 0) return;
    ModelRecord record = frame.scene.model_records.at[model_index(word)];
    if (record.offset == NOT_DRAWN) return;
    vec3 origin = instance_origin(slot);
    uint model = record.offset;
    if (record.light != NOT_DRAWN && (is_piece ? piece > NO_PART : !is_regular(word, origin))) {
        model = record.light;
        record.sway = record.light_sway;
    }
    ModelHeader header = In_ModelHeader(geometry_at(model)).at[0];

    vec3 scale = frame.scene.scales.at[slot];
    mat3 rotation = instance_rotation(slot), world_from_model = scale_columns(rotation, scale);
    vec3 center = origin + world_from_model * header.center;
    COUNT_STAGE(in_kept_chunks, 1)
    if (record.unlimited == 0 && beyond_view_distance(center, reach(scale_columns(world_from_model, header.half_size)))) return;

    float largest = max(abs(scale.x), max(abs(scale.y), abs(scale.z)));
    float handedness = sign(scale.x) * sign(scale.y) * sign(scale.z);
    Motion motion = Motion(vec3(0.0), 0.0, vec3(0.0), 0.0, vec3(0.0), 0.0);
    if (frame_has(WINDY)) motion = find_motion(header, rotation, scale, origin, record.sway * largest * abs(handedness));
    mat3 view_from_world = linear_part(frame.view.view_from_world);
    mat3 turn = view_from_world * rotation, view_from_model = scale_columns(turn, scale);
    Box box = Box(view_from_world * center, scale_columns(view_from_model, header.half_size + abs(motion.reach)));
    Footprint area = footprint(box, LEAF_MARGIN);
    uint verdict = judge(box, area, SKIP_INSTANCES);
#ifdef CULL_SHADER
    if (verdict == KEEP) verdict = ask_of_instance(box, slot, model_index(word));
#endif
    COUNT_STAGE(in_range, 1)
    COUNT_STAGE(in_frustum, verdict < OUTSIDE)
    COUNT_STAGE(large_enough, verdict < TOO_SMALL)
    if (verdict == RETRY) append(LIST_RETRY_INSTANCES, slot);
    if (verdict != KEEP) return;

    // Instances change at distances up to a fifth apart, so that no line sweeps over a field.
    float impostor_error = header.impostor_error * largest * (1.0 + 0.2 * instance_random(word, 1).x);
    if (frame_has(USE_IMPOSTORS) && impostor_error > 0.0 && handedness != 0.0 && impostor_error <= allowed_error(box.center, 0.0)) {
        area = within_picture(area);
        if (is_empty(area) || box.center.z + reach(box.axes).z < frame.view.near) return;
        ivec2 size = area.last - area.first + 1;
        if (area.nearest > frame.view.near && max(size.x, size.y) <= MAX_IMPOSTOR_SIDE) {
            vec3 lean = motion.reach * gust(along(motion.phase, motion.phase_slope, header.center), frame.gusts.phases);
            Impostor impostor = place_impostor(model, header, turn, scale, box.center, lean, area, slot);
            if (size.x * size.y <= SMALL_IMPOSTOR_PIXELS) emit_impostor(impostor, LIST_IMPOSTORS);
            else emit_impostor(impostor, LIST_IMPOSTORS + 1);
            return;
        }
    }
    if (largest == 0.0) return;
    uint instances = subgroupBallotBitCount(subgroupBallot(true));
    if (subgroupElect() && !is_piece) atomicAdd(frame.counters.at[0].instances, instances);
    vec3 shift = view_from_world * origin;
    largest = handedness < 0.0 ? -largest : largest;
    uint first = piece & NO_PART, end = is_piece ? min(first + 1, header.part_count) : header.part_count;
    if (is_piece ? first == NO_PART : header.part_count == 0 || header.cluster_count > 0) emit_clusters(model, header, slot, view_from_model, shift, largest, motion);
    for (uint part = first; part < end; part++) {
        emit_part(In_Part(geometry_at(model + header.parts)).at[part], slot, view_from_model, shift, largest, motion);
    }
}
