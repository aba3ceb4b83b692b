"""The tunables of extraction and matching, but for the fitted weights and knots in `matching/fitted.py`.

A name or its comment gives the unit. PX2 is px squared, an amplitude is about 150 on clean ridges,
a quality runs to 255 and a clarity to 7. The classic values come from the two-stage algorithm. All others
were chosen with the sets of docs/accuracy.md in view, for the reasons given. A change of any calls for a
refit, and one to extraction or neighbourhoods also changes the templates that are made.
"""

from device.recognition.geometry import from_degrees
from device.recognition.rule_tables import effort, rules
from sensor_drivers.viper import const

# Levelling, in grey levels.
NOISE_FLOOR = const(2)  # keeps a flat area from being amplified
DEVIATION = const(70)  # what one standard deviation becomes
CLIP = const(112)  # a black edge or a speck may weigh no more than a ridge

# Orientation and phase.
REACH_NODES = const(5)  # of the triangular window, which is 44 px wide; its sums must fit 16 bits
USUAL_PERIOD_PX = const(8.3)  # under an adult's 9, since a filter finds coarse ridges more easily than fine
MIN_PERIOD_PX = const(5.5)
MAX_PERIOD_PX = const(14)
TUNING_MEMORY = const(0.85)  # the share of what the filters have seen that they keep from band to band
# A node of clean ridges weighs about 40. These keep the first few nodes from looking certain.
DOUBTFUL_STRIP_WEIGHT = const(8)
DOUBTFUL_PRINT_WEIGHT = const(150)
# Taps across the ridges: a cosine and a sine under a bell. Each sums to zero, so brightness does not leak in.
EVEN_0 = const(16)
EVEN_2 = const(-10)
EVEN_4 = const(2)
ODD_1 = const(14)
ODD_3 = const(-5)
NEAR_TAP_PX = const(2)  # taps along the ridges: at these two distances, and at their sum
MIDDLE_TAP_PX = const(4)

# Minutiae.
MIN_SURROUND_AMPLITUDE = const(42)  # the mean 10 px away, at a quality of 0: what noise alone reaches
FULL_SURROUND_AMPLITUDE = const(170)  # and at full quality
MIN_SIDE_AMPLITUDE = const(20)  # the same on the weakest side, which drops the print's border
TYPE_REACH_PX = const(3)  # how far ahead and behind to look, to tell a fork from an ending
BREAK_PX = const(7)  # opposite minutiae this close are a break or a speck
DOUBT_PX = const(16)  # and this close may be one

# The field.
FAINT_AMPLITUDE = const(25)  # with one step of clarity, about what noise alone reaches
AMPLITUDE_PER_CLARITY = const(15)  # so that clean ridges reach full clarity
RESIDUE_PERCENT = const(45)  # ridges less dark than this, against the finger's own, are grease
SKIN_AMPLITUDE = const(70)  # a node above this counts as skin seen

# Looks at an image that is still arriving. Each comes when this many nodes of skin have been seen, and a
# node is 4x4 px. They are closest where most touches become sure.
LOOK_SKIN_NODES = const((520, 640, 760, 880, 1000, 1120, 1260, 1450, 1850, 2500))
LOOK_MINUTIAE = const(28)  # the best are kept, so that half an index will do
LOOK_DARKNESS = const(52)  # in grey levels; paler ridges may be grease, with the finger still to come
LAST_LOOK_ROWS = const(16)  # with fewer still to come, a look would only delay the whole image
SMUDGED_NODES = const(24)  # a look with less skin than this for each minutia would end as a smudge
# Shares of the owner's false-accept rate. The last tenth is for a module's own minutiae.
WHOLE_IMAGE_SHARE = const(0.8)
LOOKS_SHARE = const(0.1)  # for all of them together

# Verdicts.
SMOOTH_FLOW_STEPS = const(2)  # of the field's normals, or 11 degrees: a cell so like its neighbours flows on
# A scan is blank unless the clarity of such cells sums to MIN_FLOWING, and more for each minutia.
MIN_FLOWING = const(24)  # rain and sun stay below this
SPECKLE_PERCENT = const(62)  # of a step of clarity; noise has many minutiae for the little that flows
MAX_FOUND_MINUTIAE = const(160)  # more are a smudge
MIN_MINUTIAE = const(1)  # without one, no alignment is ever proposed
MIN_LISTED_MINUTIAE = const(6)  # without an image, not even the owner could reach a threshold with fewer
SLIVER_MINUTIAE = const(13)  # nor could the owner with fewer on a sliver
SLIVER_CELLS = const(56)  # a print of fewer cells is a sliver
LOOK_SLIVER_CELLS = const(36)  # a look that fails costs its owner nothing, so it may be smaller

# Minutiae without an image.
OUTLINE_MARGIN_PX = const(4)  # the print is taken to end this far beyond its outermost minutiae
LISTED_QUALITY = const(200)  # others' quality figures mean different things, so all count alike

# The two stages.
RADIUS_PX = const(150)  # of a neighbourhood; classic
TEST_NEIGHBOURS = const(10)  # more than a reference's four, so that false minutiae crowd out no true one
CLASSIC_LIMIT = const(5)  # points; a match is a total above this; classic
CLASSIC_RULES = const(rules(same_type=True, distance_px=3, bearing_degrees=7, turning_degrees=7, warp_px=3))
DOOR_RULES = const(
    rules(
        same_type=False,  # pressure flips types
        distance_px=4,
        distance_percent=8,  # skin stretches
        bearing_degrees=10,
        bearing_degree_px=211,  # a small error of place turns a near neighbour far
        turning_degrees=20,
        warp_px=9,
    )
)
MAX_CANDIDATES = const(256)  # bounds the time that a crowded print can take
# Merit orders the candidates as seeds, and must fit a byte.
MERIT_PER_HIT = const(12)  # a vector that the index found
MERIT_PER_POINT = const(22)  # a neighbour that lands, less its miss in px
MERIT_UPRIGHT = const(20)  # any rotation may match, but small ones are likelier
UPRIGHT_ANGLE = const(from_degrees(34))


# Effort. Up to `one_hit_pairs` possible pairs of minutiae, a candidate need share only one vector; up to
# `two_hit_pairs`, two; and beyond, three: sparse prints need every chance, and crowded ones have many. Each
# of the best `seeds` grows until it has missed `patience` times for each pair. With `haste`, a pairing is
# weighed only if it is large for these prints, and the largest so far. Up to `lone_pairs`, about
# `lone_tries` pairs of single minutiae are tried too (half as many if crowded), and the best `lone_seeds` of
# them grow. A candidate grows only above `least_merit`.
def _unhurried(**seeding: int) -> bytearray:
    return effort(
        DOOR_RULES, one_hit_pairs=480, two_hit_pairs=1440, patience=6, haste=False, lone_pairs=4000, **seeding
    )


THOROUGH = const(_unhurried(seeds=3, lone_tries=90, lone_seeds=2))
# Without phase, nothing tells which seeds are good until they have grown, so more of them do.
WITHOUT_PHASE = const(_unhurried(seeds=10, lone_tries=180, lone_seeds=12))
QUICK = const(
    effort(
        DOOR_RULES,
        one_hit_pairs=192,
        two_hit_pairs=576,
        seeds=2,
        patience=3,
        haste=True,
        lone_pairs=0,
        lone_tries=0,
        lone_seeds=0,
        least_merit=66,
    )
)
# The owner of a print with few clear cells may have no candidate, so it gets a second, thorough round.
CLEAR_CLARITY = const(4)
FEW_CLEAR_CELLS = const(160)  # more than a 192x192 module has, and a fifth of larger prints have fewer
SHORT_LIST = const(3)  # templates that go on to the thorough comparison
SMALL_DOOR = const(10)  # up to this many templates, all are on the short list
RECENT_FINGERS = const(32)  # that matched last, and are tried before the rest
CLEAR_POINTS = const(10)  # above the threshold: a search of a whole print stops there
RANKING_POINTS = const(30)  # where quick scores of different kinds of template are lined up; a multiple of 10

# Seeds from single minutiae. A size is in 128ths, and a misfit of the flow is a mean of squared angles.
LONE_TURN_ANGLE = const(from_degrees(46))  # a finger turned further is left to the two stages
MAX_LONE_SEEDS = const(48)  # bounds the time; a small print seldom offers more
SEED_REACH_CELLS = const(3)  # from a seed to the cells that give its rotation and size
MAX_SEED_FLOW_ANGLE = const(from_degrees(28))  # one bad cell may count for only so much
DOUBTFUL_FLOW_MISFIT = const(50)  # keeps a few cells from looking certain
MAX_FLOW_MISFIT = const(88)  # 13 degrees
USUAL_RESIZE = const(10)  # by which one finger's periods differ on one sensor
MAX_RESIZE = const(23)  # by which two sensors may differ
PERIOD_STEP_CELLS = const(3)  # of the lattice that gives a print's mean period
MIN_PERIOD_CELLS = const(12)  # of that lattice; on fewer, the mean says more of the place than of the sensor

# Ridge phase. An agreement is a mean of cosines, in 64ths.
SEED_SIDE_CELLS = const(4)  # of the square that tests a seed
CHANCE_AGREEMENT = const(28)  # what strangers' ridges of like flow reach
MERIT_PER_LINK = const(5)  # for a link between two samples that agrees fully; a seed has about 48 links
GOOD_AGREEMENT = const(38)  # a sample above this counts towards the agreeing area
FAINT_WEIGHT = const(3)  # added to a sample's clarity, since faint ridges tell nearly as much as clear ones
NEAR_PAIR_PX2 = const(300)  # a cell this close to a pair is round it
SHEAR_GAIN = const(333)  # 256 would correct parallel ridges in one step; curved ones need more
DOUBTFUL_SHEAR = const(200_000)  # as seven links without drift, to keep a few samples from shearing the warp
DOUBTFUL_SKIN = const(40)  # and as four clear samples, to keep them from looking certain
LONE_MERIT = const(95)  # a seed with less is not worth weighing for its ridges alone
MAX_LONE_FLOW_ERROR = const(140)  # nor one whose flows differ by more: that term, in 256ths
BEND_PULL_PX2 = const(1600)  # a pair's say in where the ridges are laid fades beyond 40 px

# Consolidation. The squared tolerance grows with the squared distance from the nearest pair.
TOLERANCE_PX2 = const(56)
STRETCH_DIVISOR = const(46)
MAX_TOLERANCE_PX2 = const(400)
TOLERANCE_ANGLE = const(from_degrees(22.5))
PULL_PX2 = const(400)  # a pair's say in the warp fades beyond 20 px
SEED_INERTIA_PX2 = const(900)  # the seed's own rotation counts as much as a pair 30 px away
SIZE_INERTIA_PX2 = const(12_000)  # and its size as much as one 110 px away
MIN_PAIRS = const(3)  # fewer are not weighed

# Evidence.
FREE_TILT_ANGLE = const(from_degrees(17))  # fingers come down within about this of the last time
MAX_TILT_ANGLE = const(from_degrees(39))  # this much further on, any rotation costs the same
MAX_FLOW_ERROR_ANGLE = const(from_degrees(22.5))  # one bad cell may cost only so much
MAX_WAVE_ERROR = const(24)  # likewise, in the template's WAVE: about 2 px of period
CHANCE_WEIGHT = const(100)  # in 256ths, on top, of any unpaired minutia: even a poor one could have paired
DOUBTFUL_PAIRS = const(3)  # these keep a share or a mean of very little from looking certain
DOUBTFUL_CELLS = const(10)
