"""Colors. Those that tell runs or wheels apart are Okabe and Ito's color-blind-safe set."""

Color = tuple[int, int, int]

BACKGROUND: Color = (16, 20, 28)
PANEL: Color = (24, 32, 40)
GRID: Color = (48, 56, 68)
TEXT: Color = (240, 244, 248)
FAINT_TEXT: Color = (152, 164, 180)

SERIES: tuple[Color, ...] = (
    (86, 180, 233),
    (230, 159, 0),
    (204, 121, 167),
    (0, 158, 115),
    (240, 228, 66),
)
LOCK: Color = (213, 94, 0)
TIRE: Color = (8, 8, 12)
GLASS: Color = (20, 36, 52)
LAMP: Color = (255, 248, 220)
ROAD_PAINT: Color = (136, 148, 160)  # a middle gray shows on asphalt and on snow alike
SKID_SHADE: Color = (140, 140, 148)  # multiplies the ground's color

SURFACES: dict[str, Color] = {
    "dry": (68, 72, 80),
    "wet": (48, 68, 92),
    "concrete": (104, 104, 100),
    "wet-cobble": (96, 84, 76),
    "snow": (228, 236, 244),
    "ice": (184, 216, 232),
}

# A clip's palette keeps these, however few pixels have them.
FLAT_COLORS = (BACKGROUND, PANEL, GRID, TEXT, FAINT_TEXT, LOCK, *SERIES, *SURFACES.values())


def mix(first: Color, second: Color, share: float) -> Color:
    """`first`, moved by `share` of the way to `second`."""
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(first, second, strict=True))
    return red, green, blue


def surface_color(name: str, friction: float) -> Color:
    """A user's own surface is the paler the less it grips."""
    return SURFACES.get(name) or mix(SURFACES["snow"], SURFACES["dry"], min(friction, 1.0))
