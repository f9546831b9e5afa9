// Where the parts of an exact pose lie among its cells: its head, its joints, its weights, and then its nodes.

const uint HEAD_CELLS = POSE_HEAD_WORDS / 4;
const uint AFFINE_CELLS = AFFINE_WORDS / 4;

uint joint_cell(uint joint) {
    return HEAD_CELLS + AFFINE_CELLS * joint;
}

uint weight_cell(RigHeader rig, uint group) {
    return joint_cell(rig.joint_count) + group;
}

uint node_cell(RigHeader rig, uint node) {
    return weight_cell(rig, rig.weight_groups) + AFFINE_CELLS * node;
}

uint cell_count(RigHeader rig) {
    return node_cell(rig, rig.node_count);
}

Affine load_affine(Out_PoseCell cells, uint first) {
    return Affine(cells.at[first].values, cells.at[first + 1].values, cells.at[first + 2].values);
}

void store_affine(Out_PoseCell cells, uint first, Affine map) {
    cells.at[first].values = map.x;
    cells.at[first + 1].values = map.y;
    cells.at[first + 2].values = map.z;
}

// `inner` is applied first.
Affine compose(Affine outer, Affine inner) {
    mat4 rows = mat4(inner.x, inner.y, inner.z, vec4(0.0, 0.0, 0.0, 1.0));
    return Affine(rows * outer.x, rows * outer.y, rows * outer.z);
}
