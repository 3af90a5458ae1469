"""Colors. Those that tell runs or wheels apart are Okabe and Ito's color-blind-safe set."""

Color = tuple[int, int, int]

BACKGROUND: Color = (12, 16, 24)
PANEL: Color = (24, 28, 40)
GRID: Color = (44, 52, 68)
OUTLINE: Color = (92, 104, 124)
FAINT_TEXT: Color = (148, 160, 180)
TEXT: Color = (236, 240, 248)

SERIES: tuple[Color, ...] = (
    (86, 180, 233),
    (230, 159, 0),
    (204, 121, 167),
    (0, 158, 115),
    (240, 228, 66),
)
ALARM: Color = (213, 94, 0)
FORCE: Color = (252, 244, 160)
TIRE: Color = (8, 8, 12)
GLASS: Color = (20, 32, 48)
HEAD_LAMP: Color = (252, 248, 224)
BRAKE_LAMP: Color = (252, 56, 48)
CONE: Color = (252, 120, 40)
ROAD_PAINT: Color = (208, 216, 224)

SURFACES: dict[str, Color] = {
    "dry": (56, 60, 68),
    "wet": (40, 60, 84),
    "concrete": (96, 96, 96),
    "wet-cobble": (84, 72, 68),
    "snow": (168, 176, 188),
    "ice": (112, 144, 168),
}

# A GIF's palette keeps these, however few pixels have them.
FLAT_COLORS = (
    *(BACKGROUND, PANEL, GRID, OUTLINE, FAINT_TEXT, TEXT, ALARM, FORCE, BRAKE_LAMP, CONE),
    *SERIES,
    *SURFACES.values(),
)


def mix(first: Color, second: Color, share: float) -> Color:
    """`first`, moved by `share` of the way to `second`."""
    share = min(max(share, 0.0), 1.0)
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(first, second, strict=True))
    return red, green, blue


def surface_color(name: str, friction: float) -> Color:
    """A user's own surface is the paler the less it grips."""
    return SURFACES.get(name) or mix(SURFACES["snow"], SURFACES["dry"], friction)
