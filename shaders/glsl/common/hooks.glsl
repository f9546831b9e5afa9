// Includes the users' hooks. They take sines of the time, so theirs are made to hold for any angle.

#define sin(angle) sin(6.2831853 * (fract((angle) / 6.2831853 + 0.5) - 0.5))
#define cos(angle) cos(6.2831853 * (fract((angle) / 6.2831853 + 0.5) - 0.5))
// Generated: every hook, and `run_hook`.
#include "hooks.glsl"
#undef sin
#undef cos
