// How the instances of rigged models stand in this frame.
struct Stances {
    // For each chunk, its place among those that have such an instance, or NO_ENTRY.
    In_uint chunk_places;
    // For each slot of those chunks, one for each version.
    In_Stance entries;
    // 2 if any low-detail version has a rig, or else 1.
    uint versions;
    // The exact poses.
    In_PoseCell cells;
};
