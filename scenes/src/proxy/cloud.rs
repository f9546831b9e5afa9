//! Instances of one model, summed up.

use glam::{DMat3, DVec2, DVec3, UVec2, Vec2Swizzles, Vec3Swizzles};

/// Instances of one model. Each counts by the area that it covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cloud {
    /// An index into the manifest's models.
    pub model: u32,
    /// How many of the model's typical instances would cover as much.
    pub weight: f64,
    /// Their mean size, against the typical instance's.
    pub scale: f64,
    /// Of their origins.
    pub mean: DVec3,
    /// Likewise.
    pub covariance: DMat3,
}

/// The sloping rectangle over which points spread as a cloud's do.
pub(super) struct Slab {
    pub half_size: DVec2,
    pub gradient: DVec2,
    /// How far they lie above and below it.
    pub relief: f64,
}

impl Cloud {
    /// One instance, which covers `weight` times the typical one's area.
    pub fn single(model: u32, position: DVec3, weight: f64) -> Self {
        Self { model, weight, scale: weight.sqrt(), mean: position, covariance: DMat3::ZERO }
    }

    /// The same, spread evenly over a square with this side and this slope.
    pub fn spread_over(self, side: f64, gradient: DVec2) -> Self {
        let along_x = DVec3::new(1.0, gradient.x, 0.0);
        let along_z = DVec3::new(0.0, gradient.y, 1.0);
        Self { covariance: self.covariance + (outer(along_x) + outer(along_z)) * (side * side / 12.0), ..self }
    }

    /// It and its copies in a grid, which has so many along x and z, and starts here.
    pub fn repeated(self, copies: UVec2, step: DVec2) -> Self {
        let copies = copies.as_dvec2();
        let level = |vector: DVec2| vector.extend(0.0).xzy();
        Self {
            weight: self.weight * copies.element_product(),
            mean: self.mean + level(step * (copies - 1.0) / 2.0),
            covariance: self.covariance + DMat3::from_diagonal(level(step * step * (copies * copies - 1.0) / 12.0)),
            ..self
        }
    }

    pub(super) fn slab(&self) -> Slab {
        let DMat3 { x_axis, y_axis, z_axis } = self.covariance;
        let variance = DVec2::new(x_axis.x, z_axis.z).max(DVec2::ZERO);
        // A least-squares plane. Points in a row do not fix one, so it is damped.
        let damped = variance + 1e-3 * variance.element_sum() + 1e-9;
        let rise = y_axis.xz();
        let determinant = damped.x * damped.y - x_axis.z * x_axis.z;
        let gradient = (damped.yx() * rise - x_axis.z * rise.yx()) / determinant;
        let gradient = if gradient.is_finite() { gradient.clamp_length_max(4.0) } else { DVec2::ZERO };
        let along_plane = gradient.dot(variance * gradient) + 2.0 * gradient.x * gradient.y * x_axis.z;
        let unexplained = y_axis.y - 2.0 * gradient.dot(rise) + along_plane;
        // An even spread from -h to h has a variance of h² / 3.
        let half_width = |variance: f64| (3.0 * variance.max(0.0)).sqrt();
        Slab { half_size: variance.map(half_width), gradient, relief: half_width(unexplained) }
    }
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// Clouds of one model that are being merged.
#[derive(Clone, Copy)]
pub(crate) struct CloudSum {
    model: u32,
    /// The sums count from here, which keeps them exact.
    origin: DVec3,
    weight: f64,
    scales: f64,
    offsets: DVec3,
    products: DMat3,
}

impl CloudSum {
    /// An empty one, for clouds such as this.
    pub fn near(cloud: &Cloud) -> Self {
        let Cloud { model, mean: origin, .. } = *cloud;
        Self { model, origin, weight: 0.0, scales: 0.0, offsets: DVec3::ZERO, products: DMat3::ZERO }
    }

    pub fn add(&mut self, cloud: &Cloud) {
        let offset = cloud.mean - self.origin;
        self.weight += cloud.weight;
        self.scales += cloud.scale * cloud.weight;
        self.offsets += offset * cloud.weight;
        self.products += (cloud.covariance + outer(offset)) * cloud.weight;
    }

    /// Nothing if they cover nothing.
    pub fn merged(&self) -> Option<Cloud> {
        let offset = self.offsets / self.weight;
        (self.weight > 0.0).then(|| Cloud {
            model: self.model,
            weight: self.weight,
            scale: self.scales / self.weight,
            mean: self.origin + offset,
            covariance: self.products / self.weight - outer(offset),
        })
    }
}
