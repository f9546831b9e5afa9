// Counts what each stage of culling leaves. Needs `pass.counts` and `pass.counts_funnel`.

// `stage` is a field of `Funnel`.
#define COUNT_IN_FUNNEL(stage, amount)                                                                                 \
    if (pass.counts_funnel) {                                                                                          \
        uint total = subgroupAdd(uint(amount));                                                                        \
        if (subgroupElect()) atomicAdd(pass.counts.at[0].funnel.stage, uint64_t(total));                               \
    }
