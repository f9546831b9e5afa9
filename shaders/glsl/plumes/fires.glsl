// What fires.vert and fires.frag are told.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Daylight daylight;
    In_uint64_t visibility;
    In_Pose fires;
    // The fire of each instance.
    In_uint drawn;
};
