// The test of a level of detail. Needs `pass.scene`, and a function `allowed_error`.
#include "animation/stance.glsl"

// In the model's units, as the sphere is.
float unseen_in_sphere(Draw draw, vec3 center, float radius) {
    precise float scaled_radius = radius * abs(draw.scale);
    return allowed_error(draw.word, apply(draw.view_from_model, center), scaled_radius) / abs(draw.scale);
}

// The error that is too small to see in whatever was cooked within a sphere. It is no greater for a sphere that holds
// this one.
float unseen_error(Draw draw, vec4 sphere) {
    if (!is_posed(draw)) return unseen_in_sphere(draw, sphere.xyz, sphere.w);
    // That has moved no farther than the pose's reach, and it also lies within the pose's box.
    PoseHead head = pose_head(stance_of(draw).pose);
    float in_pose = unseen_in_sphere(draw, head.center, length(head.half_size));
    return max(in_pose, unseen_in_sphere(draw, sphere.xyz, sphere.w + head.reach));
}

// A cluster asks this of its own level, and its children ask it of their parent's with the same numbers. So they agree.
bool is_fine_enough(Draw draw, vec4 sphere, float error) {
    return error <= unseen_error(draw, sphere);
}
