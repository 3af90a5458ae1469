"""`vehgym tire fit`, `plot` and `table`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from vehgym.cli import arguments as arg
from vehgym.cli import output

if TYPE_CHECKING:
    from vehgym.lab.tire_fit import TireFit

app = Typer(help="Fit, plot and tabulate tires.", no_args_is_help=True)

_FOLDER = Path("runs/tires")
_TIRE_HELP = "A shipped tire's name, a TOML file or a .tir file."


@app.command()
def fit(
    data: Annotated[
        Path, Argument(help="A table of slip, slip_angle, fz, fx and fy, or a .tir file.")
    ],
    out: Annotated[
        Path | None, Option(help="The tire file; default: runs/tires/NAME.toml.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Data, fit and residuals; default: beside it.")
    ] = None,
    surface_out: Annotated[
        Path | None, Option(help="The surface with the fitted fall-off; default: beside it.")
    ] = None,
    base: Annotated[
        str | None, Option(help="The tire that gives what is not fitted; default: touring.")
    ] = None,
    nominal_load: Annotated[
        float | None, Option(help="In N, at which cx, cy and mu hold; default: the mean load.")
    ] = None,
    braking_positive: Annotated[
        bool, Option("--braking-positive", help="The table's slip is positive in braking.")
    ] = False,
    json: arg.Json = False,
) -> None:
    """Fit the Dugoff tire, and write a tire file that a vehicle can name."""
    from vehgym.figures import check_picture, save_figure
    from vehgym.lab import tire_files, tire_fit
    from vehgym.lab.tire_plots import draw_fit
    from vehgym.params.tire import load_tire
    from vehgym.storage import check_distinct, check_name, check_writable, replacing

    out = out or _FOLDER / f"{data.stem}.toml"
    files = {"tire": out, "plot": plot or out.parent / f"{out.stem}.png"}
    files["surface"] = surface_out or out.parent / f"{out.stem}-surface.toml"
    check_distinct([data, base or data], list(files.values()))
    check_name(out, "a tire file", ".toml")
    check_name(files["surface"], "a surface file", ".toml")
    result = tire_fit.fit(data, braking_positive=braking_positive, nominal_load=nominal_load)
    rest = load_tire(base or (data if tire_fit.is_tir(data) else "touring"))
    try:
        written = tire_files.write_up(result, rest, data.name, need_surface=bool(surface_out))
    except ValueError as error:
        raise ValueError(" ".join((f"{error}.", *result.notes))) from None
    if "surface" not in written.texts:
        del files["surface"]
    check_picture(files["plot"])
    for kind in written.texts:
        check_writable(files[kind])
    for kind, text in written.texts.items():
        with replacing(files[kind]) as scratch:
            scratch.write_text(text, encoding="utf-8")
    save_figure(draw_fit(result, data.name, written.forces), files["plot"])
    errors = {road: result.error_of(forces) for road, forces in written.forces.items()}
    advice = tire_files.advise(result, errors, files.get("surface"))
    if json:
        report = {"written_rms_error": errors, "notes": [*result.notes, *advice]}
        output.show_json(
            _describe(result) | report | {"files": {k: str(v) for k, v in files.items()}}
        )
        return
    _show_fit(result)
    gaps = " and ".join(f"{error:.0f} N on {road}" for road, error in errors.items())
    for line in (f"The tire file's own RMS error is {gaps}.", *advice):
        output.show(line)
    output.note(f"Saved {', '.join(map(str, files.values()))}")


@app.command()
def plot(
    tires: Annotated[list[str], Argument(metavar="TIRE...", help=_TIRE_HELP)],
    over: Annotated[
        str | None, Option(help="Draw a family over load, surface, temperature or wetness.")
    ] = None,
    values: Annotated[
        list[str] | None, Option("--value", help="One member of that family; may be repeated.")
    ] = None,
    load: Annotated[float | None, Option(help="In N; default: the first tire's nominal.")] = None,
    surface: Annotated[str | None, Option(help="A name or a TOML file; default: dry.")] = None,
    temperature: Annotated[float | None, Option(help="In °C; default: 25.")] = None,
    wetness: Annotated[float | None, Option(help="From 0, the default, to 10.")] = None,
    out: Annotated[Path, Option(help="A .png, .svg or .pdf.")] = _FOLDER / "curves.png",
    json: arg.Json = False,
) -> None:
    """Draw fx against slip, fy against slip angle and the friction ellipse."""
    from vehgym.figures import save_figure
    from vehgym.lab.tire_curves import families
    from vehgym.lab.tire_plots import draw_curves

    given = {"load": load, "surface": surface, "temperature": temperature, "wetness": wetness}
    fixed = {name: value for name, value in given.items() if value is not None}
    family = families(tires, over, values or (), fixed)
    save_figure(draw_curves(family), out)
    if json:
        curves = [{"tire": c.tire, "condition": c.condition, **c.figures()} for c in family]
        output.show_json({"curves": curves, "files": {"plot": str(out)}})
        return
    table = output.new_table("tire", "", "braking peak (N)", "at slip", "locked (N)", "side (N)")
    for each in family:
        table.add_row(each.tire, each.condition, *map(output.number, each.figures().values()))
    output.show(table)
    output.note(f"Saved {out}")


@app.command()
def table(
    tire: Annotated[str, Argument(help=_TIRE_HELP)],
    out: Annotated[
        Path | None, Option(help="A .npz, a .csv or a C header; default: runs/tires/NAME.npz.")
    ] = None,
    fixed: Annotated[
        bool, Option("--fixed", help="16-bit fixed point, as a C header always is.")
    ] = False,
    steps: Annotated[int | None, Option(help="Nodes to each doubling of slip; default: 8.")] = None,
    loads: Annotated[int | None, Option(help="Nodes over load; default: 13.")] = None,
    json: arg.Json = False,
) -> None:
    """Precompute a tire's forces over slip, slip angle and load."""
    from vehgym.lab.tire_export import check_suffix, make_table
    from vehgym.storage import check_distinct

    out = out or _FOLDER / f"{Path(tire).stem}.npz"
    check_distinct([tire], [out])
    sizes = {name: n for name, n in (("steps", steps), ("loads", loads)) if n is not None}
    made = make_table(tire, check_suffix(out) == ".h" or fixed, **sizes)
    made.save(out)
    shape, size, error = made.values.shape[:3], made.values.nbytes, made.error()
    if json:
        report = {"shape": shape, "fixed": made.fixed, "bytes": size, "top_load": made.top_load}
        output.show_json({**report, "error": error, "files": {"table": str(out)}})
        return
    output.show(
        f"{shape[0]} loads up to {made.top_load} N × {shape[1]} slip angles × {shape[2]} slips,"
        f" {made.values.dtype}, {size / 1024:.0f} KiB; largest error {error:.2%} of peak force"
    )
    output.note(f"Saved {out}")


def _describe(result: "TireFit") -> dict[str, Any]:
    from vehgym.lab.tire_regression import NAMES

    return {
        **{name: result.get(name) for name in NAMES},
        "intervals": {n: [e.low, e.high] for n, e in result.estimates.items() if e.low is not None},
        "undetermined": result.undetermined,
        "nominal_load": result.nominal_load,
        "constant_stiffness": result.constant_stiffness,
        "rows": len(result.data.load),
        "outliers": int(result.outliers.sum()),
        "rms_error": result.rms_error,
        "notes": result.notes,
    }


def _show_fit(result: "TireFit") -> None:
    from vehgym.lab.tire_fit import UNITS

    table = output.new_table(f"at {result.nominal_load:.0f} N", "value", "95% interval", "")
    for name, (value, low, high) in result.estimates.items():
        form = ".0f" if name in UNITS else ".3f"
        interval = "" if low is None else f"{low:{form}} to {high:{form}}"
        table.add_row(name, f"{value:{form}}", interval, UNITS.get(name, ""))
    output.show(table)
    for name, cause in result.undetermined.items():
        output.show(f"{name} is not determined: {cause}.")
    output.show(
        f"{len(result.data.load)} rows, {result.outliers.sum()} outliers,"
        f" RMS error {result.rms_error:.3g} N."
    )
    for note in result.notes:
        output.show(note)
