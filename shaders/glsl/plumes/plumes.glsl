// What plumes.vert and plumes.frag are told.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Daylight daylight;
    In_uint64_t visibility;
    In_Pose nozzles;
    In_Jet jets;
    In_PlumeVerdict verdicts;
    // The nozzle of each instance, furthest first.
    In_uint drawn;
    // 1 at half resolution, else 0.
    uint shrink;
    // These are the `PlumeSettings` of the same names.
    uint near_steps;
    bool haze;
    bool skip_empty;
    bool early_exit;
    bool clip_to_depth;
};
