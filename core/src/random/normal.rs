//! Standard normal draws by Marsaglia and Tsang's ziggurat (2000).

use super::Generator;
use crate::math;

/// The widths of 128 stacked layers of equal area that cover `exp(−x²/2)`, from the base up, and
/// 0 for the peak. The base is as wide as it would be with the tail's area folded in.
#[rustfmt::skip]
static WIDTHS: [f32; 129] = [
    3.7130862, 3.4426199, 3.223085, 3.0832289, 2.9786963, 2.894344, 2.8231254, 2.7611694,
    2.7061136, 2.6564064, 2.6109722, 2.5690336, 2.5300097, 2.4934545, 2.4590182, 2.4264206,
    2.3954343, 2.3658714, 2.3375752, 2.3104137, 2.284274, 2.2590596, 2.2346864, 2.2110814,
    2.1881804, 2.1659268, 2.1442702, 2.1231657, 2.1025731, 2.0824564, 2.0627823, 2.0435216,
    2.024647, 2.0061339, 1.9879596, 1.9701033, 1.9525458, 1.9352692, 1.9182573, 1.9014946,
    1.8849671, 1.8686612, 1.8525645, 1.8366655, 1.820953, 1.8054168, 1.7900469, 1.7748344,
    1.7597703, 1.7448461, 1.7300541, 1.7153867, 1.7008366, 1.6863968, 1.6720607, 1.6578219,
    1.6436741, 1.6296115, 1.6156281, 1.6017184, 1.5878769, 1.5740982, 1.5603772, 1.5467088,
    1.5330879, 1.5195096, 1.505969, 1.4924614, 1.478982, 1.465526, 1.4520886, 1.4386653,
    1.4252513, 1.4118417, 1.3984319, 1.385017, 1.3715922, 1.3581525, 1.3446927, 1.331208,
    1.3176928, 1.3041419, 1.2905496, 1.2769103, 1.2632179, 1.2494665, 1.2356495, 1.2217603,
    1.2077918, 1.1937367, 1.1795874, 1.1653356, 1.1509728, 1.1364899, 1.121877, 1.1071236,
    1.0922189, 1.0771506, 1.061906, 1.0464709, 1.0308303, 1.0149674, 0.99886423, 0.9825008,
    0.96585508, 0.9489026, 0.9316162, 0.9139652, 0.8959153, 0.87742743, 0.85845684, 0.83895224,
    0.8188539, 0.79809206, 0.77658399, 0.7542307, 0.7309119, 0.7064796, 0.6807479, 0.6534786,
    0.6243586, 0.5929629, 0.55869218, 0.52065604, 0.47743782, 0.42654797, 0.36287143, 0.27232086,
    0.0,
];

/// Bounds the rejection loops. A try fails less than one time in ten.
const TRIES: usize = 32;

impl Generator {
    /// A standard normal draw. It takes one 32-bit word 97 times in 100, and reaches beyond 9σ.
    #[inline]
    pub fn normal(&mut self) -> f32 {
        let (layer, x) = self.point_in_layer();
        if x.abs() < WIDTHS[layer + 1] { x } else { self.normal_at_edge(layer, x) }
    }

    /// The layer and the position come from separate bits, so they are independent.
    #[inline]
    fn point_in_layer(&mut self) -> (usize, f32) {
        let bits = self.next_u32();
        let layer = (bits % 128) as usize;
        let odd = (bits as i32 >> 7) | 1;
        (layer, odd as f32 / 16_777_216.0 * WIDTHS[layer])
    }

    /// Settles a point in the part of its layer that the curve cuts through.
    #[cold]
    fn normal_at_edge(&mut self, mut layer: usize, mut x: f32) -> f32 {
        let curve = |x: f32| math::exp(-0.5 * x * x);
        for _ in 0..TRIES {
            if layer == 0 {
                return self.normal_tail().copysign(x);
            }
            let (floor, ceiling) = (curve(WIDTHS[layer]), curve(WIDTHS[layer + 1]));
            if floor + self.uniform() * (ceiling - floor) < curve(x) {
                break;
            }
            (layer, x) = self.point_in_layer();
            if x.abs() < WIDTHS[layer + 1] {
                break;
            }
        }
        x
    }

    /// A draw from beyond the base layer, by rejection from an exponential (Marsaglia 1964).
    fn normal_tail(&mut self) -> f32 {
        let start = WIDTHS[1];
        let mut exponential = || -math::ln((self.next_u32() as f32 + 0.5) / 4_294_967_296.0);
        let mut excess = 0.0;
        for _ in 0..TRIES {
            excess = exponential() / start;
            if excess * excess < 2.0 * exponential() {
                break;
            }
        }
        start + excess
    }
}
