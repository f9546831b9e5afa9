// What decides whether a nozzle or a fire is shown.
struct EmitterRange {
    // An emitter is hidden with the model that it is mounted on.
    In_ModelRecord model_records;
    float view_distance;
};
