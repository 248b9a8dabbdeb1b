//! Every key of a scene file. Checkpoints hold scene files, so a key is never taken away.

use super::node::Schema;
use crate::contact::Coefficient;

// The keys of a group of bodies: one from a file, one that is generated, and any group.
pub const FILE_KEYS: &str = "file format columns frame scale_radii";
pub const GENERATOR_KEYS: &str = "count packing sizes lattice diameter min max temperature seed";
const SHAPE_KEYS: &str = "half_extents orientation mesh proxy";
const BODY_KEYS: &str = "type mass velocity spin";

pub const MOTION_KEYS: &str =
    "velocity pivot spin amplitude frequency surface_velocity force max_speed";
/// The keys that describe an inlet's grains, or those of one type in its mix.
const GRAIN_KEYS: &str = "diameter sizes sieve";

const WALL: Schema = Schema(
    &[
        "name shape point centre normal axis radius restitution type",
        MOTION_KEYS,
        "min max length tube_radius file scale offset resolution inside rotate",
    ],
    &[],
);
const INLET: Schema = Schema(
    &[
        "name shape min max centre axis radius length file scale rotate offset extrude",
        "rate mass_rate limit mass_limit packing seed",
        GRAIN_KEYS,
        BODY_KEYS,
    ],
    &[("mix", Schema(&["share", GRAIN_KEYS, BODY_KEYS], &[]))],
);
const MATERIAL: Schema = Schema(
    &[
        "type modulus poisson density",
        Coefficient::KEYS,
        "restitution",
    ],
    &[],
);
const INTERACTION: Schema = Schema(
    &[
        "between stiffness tangential_stiffness damping tangential_damping",
        Coefficient::KEYS,
        "restitution",
    ],
    &[],
);
const OUTLET: Schema = Schema(&["name point normal min max"], &[]);

pub const SCENE: Schema = Schema(
    &["preset preset_materials opening seed dim gravity temperature restitution wall_restitution"],
    &[
        ("domain", Schema(&["min max boundaries tilt"], &[])),
        (
            "bodies",
            Schema(
                &[
                    GENERATOR_KEYS,
                    FILE_KEYS,
                    "positions radius offset frozen",
                    SHAPE_KEYS,
                    BODY_KEYS,
                ],
                &[],
            ),
        ),
        (
            "solver",
            Schema(&["name dt response max_rounds law limit_damping"], &[]),
        ),
        ("growth", Schema(&["packing rate"], &[])),
        ("material", MATERIAL),
        ("interaction", INTERACTION),
        ("wall", WALL),
        ("inlet", INLET),
        ("outlet", OUTLET),
        ("probe", Schema(&["min max point normal radius"], &[])),
        ("run", Schema(&["warmup steps time"], &[])),
        (
            "stage",
            Schema(
                &[
                    "name steps time until_rest gravity temperature remove",
                    "dt law limit_damping restitution wall_restitution",
                ],
                &[
                    ("wall", WALL),
                    ("inlet", INLET),
                    ("outlet", OUTLET),
                    ("material", MATERIAL),
                    ("interaction", INTERACTION),
                ],
            ),
        ),
        (
            "output",
            Schema(
                &[
                    "file every series rdf speeds heights contacts wall_loads grain_loads sample_every bins rdf_range",
                    "pictures picture_every picture_options checkpoint checkpoint_every checkpoint_seconds",
                ],
                &[],
            ),
        ),
    ],
);
