#version 460
// Makes the indirect command for some of the rows of another, so that a long list is drawn in several submissions.
#include "common/prelude.glsl"

struct Parameters {
    // Each is four words, of which the second counts the rows.
    In_uint whole;
    Out_uint slice;
    uint first_row;
    uint most_rows;
};

#include "common/pass.glsl"

layout(local_size_x = 4) in;

void main() {
    uint index = gl_LocalInvocationIndex;
    uint word = pass.whole.at[index];
    pass.slice.at[index] = index == 1 ? min(word - min(word, pass.first_row), pass.most_rows) : word;
}
