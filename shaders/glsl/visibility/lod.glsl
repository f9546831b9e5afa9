// The test of a level of detail. Needs a function `allowed_error`.

// A cluster asks this of its own level, and its children ask it of their parent's with the same numbers. So they agree.
bool is_fine_enough(Draw draw, vec4 sphere, float error) {
    precise float radius = sphere.w * abs(draw.scale);
    return error <= allowed_error(draw.word, apply(draw.view_from_model, sphere.xyz), radius) / abs(draw.scale);
}
