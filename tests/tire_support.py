"""Small tire files and measurements for the tests."""

import numpy as np

import vehgym

# Every term is in use, with made-up values.
TERMS = """
    FNOMIN 3000 UNLOADED_RADIUS 0.3 VERTICAL_STIFFNESS 200000 VERTICAL_DAMPING 300 FZMAX 7500
    PCX1 1.6 PDX1 1.1 PDX2 -0.1 PEX1 0.3 PEX2 0.1 PEX3 0.02 PEX4 0.1 PKX1 20 PKX2 -1 PKX3 0.2
    PHX1 0.002 PHX2 0.001 PVX1 0.01 PVX2 -0.004
    RBX1 12 RBX2 -10 RCX1 1.05 REX1 0.4 REX2 -0.1 RHX1 0.004
    PCY1 1.4 PDY1 1.0 PDY2 -0.15 PEY1 -0.4 PEY2 -0.1 PEY3 0.2 PKY1 -18 PKY2 1.7
    PHY1 0.003 PHY2 0.001 PVY1 0.03 PVY2 -0.01
    RBY1 7 RBY2 5 RBY3 0.02 RCY1 1.02 REY1 0.1 REY2 0.05 RHY1 0.002 RHY2 0.001
    RVY1 0.02 RVY2 -0.01 RVY4 10 RVY5 1.9 RVY6 -8
"""
_WORDS = iter(TERMS.split())
VALUES = {name: float(next(_WORDS)) for name in _WORDS}
SI = {"LENGTH": "meter", "FORCE": "newton", "ANGLE": "radian", "TIME": "second"}


def tir_text(units=SI, **changes):
    """A change to None leaves that line out."""
    entries = {"PROPERTY_FILE_FORMAT": "'PAC2002'", **VALUES, **changes}
    lines = ["! a comment = 1", "[UNITS]", *(f"{k} = '{v}'" for k, v in units.items()), "[MODEL]"]
    lines += [f"{k:20} = {v}  $ remark" for k, v in entries.items() if v is not None]
    return "\n".join([*lines, "[SHAPE]", "{radial width}", " 1.0 0.0"])


def write_tir(folder, units=SI, **changes):
    path = folder / "mine.tir"
    path.write_text(tir_text(units, **changes))
    return path


def measure(tire=None, seed=0, noise=0.02, points=80, slip=0.6, angle=0.25, loads=(2e3, 4e3, 6e3)):
    """Pure and combined runs, with noise in proportion to force. No `tire` is the classic law."""
    sweep = np.linspace(-1.0, 1.0, points)
    sweep *= np.abs(sweep)
    slips = slip * np.r_[sweep, 0.0 * sweep, sweep]
    angles = angle * np.r_[0.0 * sweep, sweep, np.full(points, 0.2)]
    inputs = [a.ravel() for a in np.broadcast_arrays(slips, angles, np.array(loads)[:, None])]
    if tire is None:
        forces = np.array(vehgym.tire.dugoff(*inputs, cx=9e4, cy=7e4, mu=0.9))
    else:
        forces = np.array(vehgym.tire.forces(tire, *inputs))
    forces *= 1.0 + noise * np.random.default_rng(seed).normal(size=forces.shape)
    return dict(zip(("slip", "slip_angle", "fz", "fx", "fy"), (*inputs, *forces), strict=True))


def write_csv(path, columns):
    rows = np.transpose(list(columns.values()))
    np.savetxt(path, rows, "%.8g", ",", header=",".join(columns), comments="", encoding="utf-8")
    return path


def write_sample_files(folder):
    """What the manual's snippets take a user to have."""
    (folder / "my-tire.tir").write_text(tir_text())
    columns = measure("touring", points=30)
    headings = ("slip (-)", "slip_angle (rad)", "fz (N)", "fx (N)", "fy (N)")
    write_csv(folder / "rig.csv", dict(zip(headings, columns.values(), strict=True)))
