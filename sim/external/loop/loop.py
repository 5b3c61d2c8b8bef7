"""Calls the functions of the file MLESIM_FILE for mlesim.

function.go describes the requests; the replies are those of docs/protocol.md.
"""
import inspect
import json
import math
import numbers
import os
import random
import struct
import sys
import types
from collections.abc import Mapping

# The pipes get descriptors of their own, out of reach of print, input and C libraries.
requests = os.fdopen(os.dup(0), "rb")
replies = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)

try:
    import numpy
except ImportError:
    numpy = None

# The protocol's name for each column of a table, and then broom's.
TEXT_COLUMNS = [("method",), ("target", "term"), ("error",)]
NUMBER_COLUMNS = [
    ("estimate",), ("se", "std.error"), ("df",), ("lower", "conf.low"), ("upper", "conf.high"), ("p", "p.value"),
]
# Modules that are installed under another name.
PACKAGES = {"sklearn": "scikit-learn", "skimage": "scikit-image", "yaml": "pyyaml"}


class Unusable(Exception):
    """A function has returned what mlesim cannot read."""


def send(mark, text):
    replies.write(f"\n{mark} {text}\n".encode(errors="replace"))
    replies.flush()


def give_up(text):
    send("mlesim-lacks", " ".join(text.split()))
    sys.exit(1)


def reason_of(error):
    """Words an error. A missing package ends the run, since every trial would fail."""
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        package = PACKAGES.get(error.name, error.name)
        give_up(f"it needs the Python package {package}; run python3 -m pip install {package}")
    return str(error) if isinstance(error, Unusable) else f"{type(error).__name__}: {error}"


def seed_all(seed):
    random.seed(seed)
    if numpy:
        numpy.random.seed(seed)


def is_missing(value):
    return value is None or type(value).__name__ == "NAType" or isinstance(value, float) and math.isnan(value)


def is_number(value):
    is_numpy_scalar = numpy and isinstance(value, (numpy.bool_, numpy.ndarray)) and value.ndim == 0
    return is_missing(value) or isinstance(value, numbers.Real) or is_numpy_scalar


def to_number(value, what):
    if not is_number(value):
        raise Unusable(f"{what} holds a {type(value).__name__}; give numbers")
    return None if is_missing(value) else float(value)


def fit_of_row(row):
    fit = {}
    for names in TEXT_COLUMNS + NUMBER_COLUMNS:
        value = next((row[name] for name in names if name in row), None)
        if names in NUMBER_COLUMNS and any(name in row for name in names):
            fit[names[0]] = to_number(value, f"the column {names[0]}")
        elif not is_missing(value):
            fit[names[0]] = str(value)
    if "target" not in fit and "error" not in fit:
        raise Unusable("its table needs a column named target, or term")
    return fit


def rows_of_columns(table):
    lists = {key: list(v) for key, v in table.items() if not isinstance(v, str) and not is_number(v)}
    if len({len(v) for v in lists.values()}) > 1:
        raise Unusable("the columns of its table differ in length")
    return [{**table, **dict(zip(lists, cells))} for cells in zip(*lists.values())] if lists else [table]


def rows_of_model(fit):
    names = fit.params.index if hasattr(fit.params, "iloc") else fit.model.exog_names
    # With cluster errors, a summary has fewer degrees of freedom than the residuals.
    df = (getattr(fit, "df_resid_inference", None) or fit.df_resid) if getattr(fit, "use_t", False) else None
    return [{"target": name, "estimate": b, "se": se, "df": df} for name, b, se in zip(names, fit.params, fit.bse)]


def fits_of(result, among_methods=False):
    if isinstance(result, Exception):
        raise result
    if hasattr(result, "iloc") and result.ndim == 2:
        has_names = any(name in result for name in ("target", "term")) or result.index.dtype.kind in "iu"
        table = result if has_names else result.assign(target=result.index)
        return [fit_of_row(row) for row in table.to_dict("records")]
    if hasattr(result, "iloc"):
        result = result.to_dict()
    if hasattr(result, "params") and hasattr(result, "bse"):
        return [fit_of_row(row) for row in rows_of_model(result)]
    if isinstance(result, (list, tuple)) and all(isinstance(row, Mapping) for row in result):
        return [fit_of_row(row) for row in result]
    if isinstance(result, Mapping):
        if "estimate" in result or "error" in result:
            return [fit_of_row(row) for row in rows_of_columns(result)]
        if all(map(is_number, result.values())):
            return [fit_of_row({"target": name, "estimate": value}) for name, value in result.items()]
        if not among_methods:
            return [{**fit, "method": str(name)} for name, part in result.items() for fit in fits_of_method(part)]
    raise Unusable(
        f"it returned a {type(result).__name__}; "
        "return a fitted model, named numbers, or a table with target and estimate"
    )


def fits_of_method(result):
    """One of several methods fails alone."""
    try:
        return fits_of(result, among_methods=True)
    except Exception as error:
        return [{"error": reason_of(error)}]


def estimate(function, level, names, values):
    import pandas

    columns = numpy.array(values).reshape(len(names), len(values) // max(1, len(names)))
    data = pandas.DataFrame(dict(zip(names, columns)))
    extra = {"level": level} if "level" in list(inspect.signature(function).parameters)[1:] else {}
    return {"fits": fits_of(function(data, **extra))}


def generate(function, n, names, values):
    arguments = {"n": int(n), **dict(zip(names, values))}
    taken = inspect.signature(function).parameters
    if not any(p.kind == p.VAR_KEYWORD for p in taken.values()):
        arguments = {name: value for name, value in arguments.items() if name in taken}
    data, truth = function(**arguments), {}
    if isinstance(data, Mapping) and is_frame(data.get("data")):
        data, truth = data["data"], data.get("truth", {})
    if not is_frame(data):
        raise Unusable(f"it returned a {type(data).__name__}; return a data frame, or a dict of columns")
    if not hasattr(truth, "items"):
        raise Unusable('its truth needs names, as in {"ate": 0.41}')
    if len(set(map(str, data))) < len(list(data)):
        raise Unusable("two of its columns have one name; give each its own")
    return {
        "data": {str(name): to_column(column, f"the column {name}") for name, column in data.items()},
        "truth": {str(name): to_number(value, f"the truth of {name}") for name, value in truth.items()},
    }


def is_frame(value):
    return isinstance(value, Mapping) or hasattr(value, "iloc") and value.ndim == 2


def to_column(column, what):
    if numpy and isinstance(getattr(column, "dtype", None), numpy.dtype) and column.dtype.kind in "biuf":
        return numpy.asarray(column, dtype=float).tolist()
    return [to_number(value, what) for value in column]


def load(path):
    module = types.ModuleType("mlesim_functions")
    module.__file__ = os.path.abspath(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, os.path.dirname(module.__file__))
    seed_all(0)  # what the file draws as it loads is the same in every process
    try:
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec"), module.__dict__)
    except Exception as error:
        give_up(f"loading {path} failed: {reason_of(error)}")
    return module


def main():
    path = os.environ["MLESIM_FILE"]
    module = load(path)
    for header in requests:
        kind, number, seed, count, *words = header.decode().rstrip("\n").split(",")
        name, *names = (bytes.fromhex(word).decode(errors="replace") for word in words)
        first, *values = struct.unpack(f"<{count}d", bytes.fromhex(requests.read(16 * int(count)).decode()))
        function = getattr(module, name, None)
        if not callable(function):
            give_up(f"{path} defines no function named {name}")
        seed_all(int(seed))
        try:
            reply = (generate if kind == "generate" else estimate)(function, first, names, values)
        except Exception as error:
            reply = {"error": reason_of(error)}
        send("mlesim-reply", json.dumps({"id": int(number), **reply}))


if __name__ == "__main__":
    main()
