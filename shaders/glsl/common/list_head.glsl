// The twins of the frame graph's types of the same names, which explain them. The build checks that they agree.

struct ListCounter {
    uint command[5];
    uint count;
};

layout(buffer_reference, scalar, buffer_reference_align = 4) buffer ListCounterAddress {
    ListCounter value;
};

struct ListHead {
    ListCounterAddress counter;
    ListCounterAddress earlier;
    uint first_index;
    uint capacity;
    uint units_per_entry;
    uint unit_shift;
    uint row_shift;
    uint unused;
};
