// What every shader starts with: the types that its `struct Parameters` can be made of.
//
// `In_T` is an array that the pass only reads, `Out_T` one that it writes, and `Atomic_T` one that it changes only by
// atomics. `Entries_T` is a list that it works through, and `Append_T` one that it appends to. The frame graph derives
// its barriers from these, so a shader must not cast an `In_T` to anything that can be written.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

// Generated from layout/.
#include "layout.glsl"

#include "common/bindings.glsl"
#include "animation/bindings.glsl"
#include "residency/bindings.glsl"
#include "visibility/bindings.glsl"
#include "far_field/bindings.glsl"
#include "terrain/bindings.glsl"
#include "shadows/bindings.glsl"
#include "lighting/bindings.glsl"
#include "lights/bindings.glsl"
#include "transparency/bindings.glsl"
#include "plumes/bindings.glsl"
#include "lab/bindings.glsl"

#include "common/math.glsl"
