// Counts what is drawn for the model that it belongs to. Needs `pass.scene`.

// `field` is one of `ModelCounts`.
#define COUNT_FOR_MODEL(slot, field, amount)                                                                           \
    if (pass.scene.costs.enabled) {                                                                                    \
        uint owner = pass.scene.costs.owners.at[pass.scene.models.at[slot] & (1u << MODEL_BITS) - 1];                  \
        atomicAdd(pass.scene.costs.counts.at[owner].field, uint64_t(amount));                                          \
    }
