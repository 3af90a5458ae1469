"""An FMU's modelDescription.xml."""

import math
import re
from collections import Counter
from importlib.metadata import version
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from vehgym.export.fmu.model import Model, Variable
from vehgym.sim.layout import TICK

_NEWTON = {"kg": 1, "m": 1, "s": -2}
_SYMBOLS = {
    **{symbol: {symbol: 1} for symbol in ("kg", "m", "s", "K", "rad")},
    "N": _NEWTON,
    "J": _NEWTON | {"m": 2},
    "W": _NEWTON | {"m": 2, "s": -3},
    "Pa": _NEWTON | {"m": -1},
    "L": {"m": 3},
    "degC": {"K": 1},
}
_SPELLING = str.maketrans({"·": ".", "²": "2", "³": "3", "°": "deg"})
_CAPABILITIES = (
    "canHandleVariableCommunicationStepSize",
    "canNotUseMemoryManagementFunctions",
    "canGetAndSetFMUstate",
    "canSerializeFMUstate",
)


def describe(model: Model, guid: str) -> bytes:
    root = Element(
        "fmiModelDescription",
        fmiVersion="2.0",
        modelName=model.identifier,
        guid=guid,
        # XML has no way to write a control character, and a file's name may hold one.
        description="".join(c if c.isprintable() else " " for c in model.description),
        generationTool=f"vehgym {version('vehgym')}",
        variableNamingConvention="flat",
    )
    SubElement(
        root, "CoSimulation", dict.fromkeys(_CAPABILITIES, "true"), modelIdentifier=model.identifier
    )
    units = SubElement(root, "UnitDefinitions")
    for unit in sorted(
        {_unit(variable) for variable in model.variables if variable.kind == "Real"}
    ):
        SubElement(SubElement(units, "Unit", name=unit), "BaseUnit", _in_base_units(unit))
    SubElement(root, "DefaultExperiment", startTime="0", stopTime="5", stepSize=repr(TICK))
    listed = SubElement(root, "ModelVariables")
    listed.extend(_describe_variable(*each) for each in enumerate(model.variables))

    structure = SubElement(root, "ModelStructure")
    outputs, initial = SubElement(structure, "Outputs"), SubElement(structure, "InitialUnknowns")
    # An empty list tells the host that there is no direct feedthrough, and so no algebraic loop.
    feedthrough = {"dependencies": ""} if model.tick else {}
    for index, variable in enumerate(model.variables, 1):
        if variable.causality == "output":
            SubElement(outputs, "Unknown", feedthrough, index=str(index))
            SubElement(initial, "Unknown", index=str(index))
    indent(root)
    return tostring(root, "UTF-8", xml_declaration=True)


def _describe_variable(reference: int, variable: Variable) -> Element:
    changing = "continuous" if variable.kind == "Real" else "discrete"
    element = Element(
        "ScalarVariable",
        name=variable.name,
        valueReference=str(reference),
        description=variable.signal.meaning,
        causality=variable.causality,
        variability="fixed" if variable.causality == "parameter" else changing,
    )
    attributes = {"unit": _unit(variable)} if variable.kind == "Real" else {}
    if variable.kind == "Boolean":
        attributes["start"] = "true" if variable.limits[0] else "false"
    elif variable.causality != "output":
        numbers = variable.limits if variable.kind == "Real" else map(int, variable.limits)
        attributes |= zip(("start", "min", "max"), map(repr, numbers), strict=True)
    SubElement(element, variable.kind, attributes)
    return element


def _unit(variable: Variable) -> str:
    """As Modelica writes it, which is what importers know."""
    return variable.signal.unit.translate(_SPELLING) or "1"


def _in_base_units(unit: str) -> dict[str, str]:
    powers: Counter[str] = Counter()
    factor = 1.0
    for sign, part in zip((1, -1), unit.split("/"), strict=False):
        for symbol, digit in re.findall(r"([A-Za-z]+)(\d?)", part):
            power = sign * int(digit or 1)
            powers.update({base: n * power for base, n in _SYMBOLS[symbol].items()})
            factor *= math.pow(1e-3, power) if symbol == "L" else 1.0
    return (
        {base: str(power) for base, power in powers.items() if power}
        | ({"factor": repr(factor)} if factor != 1.0 else {})
        | ({"offset": "273.15"} if unit == "degC" else {})
    )
