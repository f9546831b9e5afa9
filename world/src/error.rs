//! Why a world refuses a change.

/// Why a [`World`](crate::World) refused a change. It is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The handle's instance, light, nozzle or fire was removed.
    #[error("no such instance")]
    NoSuchInstance,
    /// The model was not added to this world, or was removed.
    #[error("no such model")]
    NoSuchModel,
    /// The instance's model has no clip of this index, or is not loaded.
    #[error("no such clip")]
    NoSuchClip,
    /// The model cannot be removed while it has instances.
    #[error("the model still has instances")]
    ModelInUse,
    /// A number is not finite or is too large, or the rotation is all zeros.
    #[error("a transform is not finite, or its position or scale exceeds a billion")]
    InvalidTransform,
    /// The parameter of this name is not finite, or is out of its range.
    #[error("{0} is not finite or is out of range")]
    OutOfRange(&'static str),
}
