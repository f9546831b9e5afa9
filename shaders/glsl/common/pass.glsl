// Makes the shader's `struct Parameters` available as `pass`. A file that is included after this says at its top which
// fields it needs, and does not compile without them.

layout(set = 0, binding = 0, scalar) uniform ParameterBlock {
    Parameters pass;
};
